<test-run result="Failed" start-time="2026-01-02 03:04:05Z" duration="0.5">
  <test-suite type="TestFixture" fullname="Shop.CartTests" result="Failed" site="Child">
    <failure><message>One or more child tests had errors</message></failure>
    <test-case name="Adds" fullname="Shop.CartTests.Adds" classname="Shop.CartTests" result="Passed" duration="0.25"/>
    <test-case name="Rounds" fullname="Shop.CartTests.Rounds" result="Failed" label="Error">
      <failure><message>Expected: 3</message><stack-trace>at Shop.CartTests.Rounds()</stack-trace></failure>
    </test-case>
    <test-case name="Later" fullname="Shop.CartTests.Later" result="Inconclusive"/>
  </test-suite>
  <test-suite type="TestFixture" fullname="Shop.TaxTests" result="Failed" site="TearDown">
    <failure><message>TearDown : no database</message></failure>
    <test-case name="Adds" fullname="Shop.TaxTests.Adds" result="Passed"/>
  </test-suite>
</test-run>
