<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="surefire-test-report.xsd" name="shop.CartTest" time="1,234.5" tests="9" timestamp="2026-01-02T03:04:05">
  <testcase name="warmsUp" classname="shop.CartTest" time="0,160">
    <flakyFailure message="cold cache" type="java.lang.IllegalStateException">
      <stackTrace><![CDATA[at shop.CartTest.warmsUp(CartTest.java:9)]]></stackTrace>
      <system-out>noise</system-out>
    </flakyFailure>
  </testcase>
  <testcase name="rounds" classname="shop.CartTest" time="-1">
    <failure message="expected:&lt;3&gt; &#27;[1mbut&#x1b;[0m was:&lt;2&gt;" type="java.lang.AssertionError">at shop.CartTest.rounds(CartTest.java:14)</failure>
    <rerunFailure message="again"/>
  </testcase>
  <testsuite name="shop.CaféTest" file="Café Test.java">
    <testcase name="off" status="disabled"/>
    <testcase name="logs" line="7"><error/><system-err>out of memory</system-err></testcase>
  </testsuite>
  <testsuite name="shop.TaxTest"><error type="java.lang.NoClassDefFoundError" message="Tax"/></testsuite>
</testsuite>
