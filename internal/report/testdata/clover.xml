<coverage generated="1"><project><package name="shop">
  <file name="Cart.java" path="src/Cart.java">
    <line num="2" type="method" signature="total() : int" count="1"/>
    <line num="3" type="cond" truecount="4" falsecount="0"/>
    <line num="4" type="cond" count="2" truecount="2" falsecount="1"/>
    <line num="5" type="stmt" count="0"/>
  </file>
</package></project></coverage>
