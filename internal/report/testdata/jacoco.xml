<?xml version="1.0"?><!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd"[]>
<report name="shop"><group name="core"><package name="org/shop">
  <class name="org/shop/Cart$1"><method name="run" desc="()V"><counter type="METHOD" missed="1" covered="0"/></method></class>
  <sourcefile name="Cart.java"><line nr="3" mi="1" ci="2" mb="1" cb="3"/><line nr="4" mi="2" ci="0"/></sourcefile>
</package></group></report>
