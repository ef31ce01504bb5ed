package php

import (
	"slices"
	"testing"

	"winnow/internal/lang"
)

// uses lists the keys, paths and reaches that a file's symbols refer to.
func uses(f *lang.File) (all []string) {
	for _, symbol := range f.Symbols {
		for _, ref := range symbol.Refs {
			if all = append(all, ref.Name); ref.Kind == lang.Loads {
				all = append(all, f.Imports[ref.Index].Spec)
			}
		}
	}
	return all
}

func TestUses(t *testing.T) {
	for _, tc := range []struct{ src, want, not string }{
		{`use B\C as D; new D;`, `\b\c`, `\a\d`},
		{`use B\{C, function f}; f(); C\E::g();`, `\b\c\e`, `$\a\f`},
		{`use function B\f; f();`, `$\b\f`, `$\f`},
		{`time(); $a->b();`, `$\a\time`, `\a\b`},
		{`namespace\B::c();`, `\a\b`, lang.ReachProject},
		{`#[DataProviderExternal(\B\C::class, 'all')] function f() {}`, `\b\c`, `\a\b\c`},
		{"/** @var C */\nfunction f() {}", `\a\c`, `\a\f`},
		{"/** @see C */\nfunction f() { return 'B\\C::d'; }", `\b\c`, `\a\c`},
		{`function f($n) { $c = "B\\C\\{$n}Job"; return new $c; }`, `\b\c\`, lang.ReachProject},
		{`function f($n) { return sprintf('B\%sJob', $n); }`, `\b\`, lang.ReachProject},
		{`function f($c) { return $c::make(); }`, lang.ReachProject, `\a\make`},
		{`function f($n) { $g = "on_$n"; $g(); }`, lang.ReachProject, `$\a\g`},
		{`function f($g, $o) { $g(new static, new class {}, $o::class); }`, "", lang.ReachProject},
		{`function f($n) { return constant(B::class . "::$n"); }`, `\a\b`, lang.ReachProject},
		{`require_once(dirname(__FILE__, 2) . "/lib/$n.php");`, "./../lib/*.php", "*"},
		{`spl_autoload_register(function ($c) { require $c; }); include 'a.php';`, "a.php", "*"},
	} {
		f := extract("a.php", "<?php namespace A;\n"+tc.src, true)
		if got := uses(f); !slices.Contains(got, tc.want) || slices.Contains(got, tc.not) || f.Flags&lang.Broken != 0 {
			t.Errorf("%s: flags %b, uses %q, want %q without %q", tc.src, f.Flags, got, tc.want, tc.not)
		}
	}
}

func TestTitles(t *testing.T) {
	f := extract("ATest.php", `<?php
abstract class Base extends TestCase { function testShared() {} }
class ATest extends Base {
	function testOne() {}
	#[Test] public function two() {}
	/** @test */ function three() {}
	private function testHelper() {}
}`, false)
	var titles []string
	for _, symbol := range f.Symbols {
		if symbol.Flags&lang.Test != 0 {
			titles = append(titles, symbol.Title)
		}
	}
	if want := []string{"ATest::testOne", "ATest::two", "ATest::three", ""}; !slices.Equal(titles, want) {
		t.Errorf("titles %q, want %q", titles, want)
	}
}

func TestCollects(t *testing.T) {
	settings := ReadSettings(`<?xml version="1.0" encoding="ISO-8859-1"?><phpunit><testsuites><testsuite>
		<directory>./src/*/Tests/</directory><directory prefix="test-" suffix=".php">wp</directory>
		<file>one.php</file><exclude>src/A/Tests/Slow</exclude></testsuite></testsuites></phpunit>`)
	for file, want := range map[string]bool{
		"src/A/Tests/B/CTest.php": true, "src/A/Tests/C.php": false, "src/A/Tests/Slow/CTest.php": false, "wp/test-a.php": true, "wp/a.php": false, "one.php": true,
	} {
		if got, _ := settings.Collects(file); got != want {
			t.Errorf("%s is collected: %t", file, got)
		}
	}
}
