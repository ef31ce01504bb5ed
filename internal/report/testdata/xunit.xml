<assemblies>
  <assembly name="Shop.dll" run-date="2026-01-02" run-time="03:04:05" time="0,288">
    <errors><error type="fixture-cleanup" name="Shop.Database"><failure exception-type="System.IO.IOException"><message>locked</message></failure></error></errors>
    <collection>
      <test name="Shop.CartTests.Adds(n: 1)" type="Shop.CartTests" result="Pass" time="0.01" source-file="CartTests.cs" source-line="8"/>
      <test name="Shop.CartTests.Rounds" type="Shop.CartTests" result="Fail">
        <failure exception-type="Xunit.Sdk.EqualException"><message>Values differ</message><stack-trace>at Shop.CartTests.Rounds()</stack-trace></failure>
      </test>
      <test name="Shop.CartTests.Later" type="Shop.CartTests" result="NotRun"/>
    </collection>
  </assembly>
</assemblies>
