<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="1" skipped="1" tests="5" time="0.084" timestamp="2026-12-25T16:32:28.062224+00:00" hostname="dev"><testcase classname="" name="test_tax" time="0.000"><error message="collection failure">ImportError while importing test module '/home/dev/shop/test_tax.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/usr/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
test_tax.py:1: in &lt;module&gt;
    raise ImportError("no tax")
E   ImportError: no tax</error></testcase><testcase classname="test_cart" name="test_ok" time="0.001" /><testcase classname="test_cart.TestCart" name="test_total[1]" time="0.001" /><testcase classname="test_cart.TestCart" name="test_total[2]" time="0.001"><failure message="AssertionError: #x1B[31mwrong total#x1B[0m&#10;assert 2 == 1">self = &lt;test_cart.TestCart object at 0x7f228b7c4a10&gt;, n = 2

    @pytest.mark.parametrize("n", [1, 2])
&gt;   def test_total(self, n): assert n == 1, "\x1b[31mwrong total\x1b[0m"
                             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
E   AssertionError: #x1B[31mwrong total#x1B[0m
E   assert 2 == 1

test_cart.py:5: AssertionError</failure></testcase><testcase classname="test_cart" name="test_later" time="0.000"><skipped type="pytest.skip" message="unconditional skip">/home/dev/shop/test_cart.py:6: unconditional skip</skipped></testcase></testsuite></testsuites>