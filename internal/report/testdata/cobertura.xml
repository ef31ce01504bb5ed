<?xml version="1.0"?>
<!DOCTYPE coverage SYSTEM "coverage-04.dtd">
<coverage lines-valid="99">
  <sources><source>src</source></sources>
  <packages><package><classes>
    <class name="cart" filename="cart.c">
      <methods><method name="total"><lines><line number="99" hits="1"/></lines></method></methods>
      <lines><line number="2" hits="0" condition-coverage="100% (2/2)"/><line number="7" hits="3"/><line number="8" hits="0"/></lines>
    </class>
    <class name="cart$1" filename="cart.c"><lines><line number="2" hits="1"/></lines></class>
  </classes></package></packages>
</coverage>
