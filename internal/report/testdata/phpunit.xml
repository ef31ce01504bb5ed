<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="Shop\CartTest" file="/shop/CartTest.php" tests="4" assertions="2" errors="1" warnings="0" failures="1" skipped="1" time="0.008638">
    <testsuite name="Shop\CartTest::testAdds" tests="2" assertions="2" errors="0" warnings="0" failures="1" skipped="0" time="0.007208">
      <testcase name="testAdds with data set #0" class="Shop\CartTest" classname="Shop.CartTest" file="/shop/CartTest.php" line="5" assertions="1" time="0.006909"/>
      <testcase name="testAdds with data set &quot;odd one&quot;" class="Shop\CartTest" classname="Shop.CartTest" file="/shop/CartTest.php" line="5" assertions="1" time="0.000299">
        <failure type="PHPUnit\Framework\ExpectationFailedException">Shop\CartTest::testAdds with data set "odd one" (1, 3)
Failed asserting that 2 is identical to 3.

/shop/CartTest.php:5</failure>
      </testcase>
    </testsuite>
    <testcase name="testThrows" class="Shop\CartTest" classname="Shop.CartTest" file="/shop/CartTest.php" line="7" assertions="0" time="0.001059">
      <error type="DivisionByZeroError">Shop\CartTest::testThrows
DivisionByZeroError: Division by zero

/shop/CartTest.php:7</error>
    </testcase>
    <testcase name="testWaits" class="Shop\CartTest" classname="Shop.CartTest" file="/shop/CartTest.php" line="8" assertions="0" time="0.000371">
      <skipped/>
    </testcase>
  </testsuite>
</testsuites>
