<test-results name="Shop.dll" time="03:04:05">
  <test-suite type="TestFixture" name="CartTests" success="False"><results>
    <test-case name="Shop.CartTests.Adds" executed="True" success="True" time="0.1"/>
    <test-case name="Shop.CartTests.Rounds" executed="True" result="Error"><failure><message>boom</message></failure></test-case>
    <test-case name="Shop.CartTests.Later" executed="False"/>
  </results></test-suite>
</test-results>
