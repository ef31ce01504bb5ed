<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testsuite name="cart" time="0.004095" disabled="0" errors="0" tests="3" failures="2" skipped="1" hostname="dev">
		<testcase name="adds # one" time="0.000873" classname="test"/>
		<testsuite name="tax" time="0.001659" disabled="0" errors="0" tests="1" failures="1" skipped="0" hostname="dev">
			<testcase name="rounds" time="0.001386" classname="test" failure="2 == 3">
				<failure type="testCodeFailure" message="2 == 3">
Error [ERR_TEST_FAILURE]: 2 == 3
    at new Promise (&lt;anonymous>)
    at Array.map (&lt;anonymous>) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: 2 == 3
      at TestContext.&lt;anonymous> (file:///home/dev/shop/n.mjs:2:95)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.start (node:internal/test_runner/test:702:17)
      at node:internal/test_runner/test:1133:71
      at node:internal/per_context/primordials:482:82
      at new Promise (&lt;anonymous>)
      at new SafePromise (node:internal/per_context/primordials:450:29)
      at node:internal/per_context/primordials:482:9
      at Array.map (&lt;anonymous>) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 2,
    expected: 3,
    operator: '=='
  }
}
				</failure>
			</testcase>
		</testsuite>
		<testcase name="later" time="0.000138" classname="test" failure="x">
			<skipped type="todo" message="true"/>
			<failure type="testCodeFailure" message="x">
[Error [ERR_TEST_FAILURE]: x] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: x
      at TestContext.&lt;anonymous> (file:///home/dev/shop/n.mjs:2:146)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Suite.postRun (node:internal/test_runner/test:889:19)
      at Suite.run (node:internal/test_runner/test:1150:10)
      at async Suite.processPendingSubtests (node:internal/test_runner/test:526:7)
}
			</failure>
		</testcase>
	</testsuite>
	<testsuite name="parent" time="0.002233" disabled="0" errors="0" tests="1" failures="0" skipped="0" hostname="dev">
		<testcase name="child" time="0.001822" classname="test"/>
	</testsuite>
	<!-- tests 5 -->
	<!-- suites 2 -->
	<!-- pass 3 -->
	<!-- fail 1 -->
	<!-- cancelled 0 -->
	<!-- skipped 0 -->
	<!-- todo 1 -->
	<!-- duration_ms 140.432587 -->
</testsuites>
