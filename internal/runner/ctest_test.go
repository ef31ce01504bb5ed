package runner

import (
	"slices"
	"strings"
	"testing"
)

func TestCTestChoice(t *testing.T) {
	test := func(name, source string, args ...string) *ctestTest {
		own := strings.Fields(source)
		return &ctestTest{Name: name, Command: append([]string{"program"}, args...), own: own, sources: own}
	}
	tests := []*ctestTest{
		test("selected", "a.cpp", "--gtest_filter=Cart.Adds"),
		test("left", "a.cpp", "--gtest_filter=Cart.Drops"),
		test("left instance", "a.cpp", "--gtest_filter=Sizes/Cart.Drops/0"),
		test("left type", "a.cpp", "--gtest_filter=Cart/1.Drops"),
		test("made by a macro", "a.cpp", "--gtest_filter=Cart.Other"),
		test("pattern", "a.cpp", "--gtest_filter=Cart.Drops:Cart.A*"),
		test("left title", "a.cpp", `one\, two`),
		test("whole", "a.cpp"),
		test("left whole", "b.cpp"),
		test("unknown program", "c.cpp"),
		test("script", ""),
	}
	p := &ctestPlan{job: &job{
		Options: Options{Getenv: func(string) string { return "" }},
		files:   []File{{Path: "a.cpp", Tests: []string{"Cart.Adds"}}},
		left:    []File{{Path: "a.cpp", Tests: []string{"Cart.Drops", "one, two"}}, {Path: "b.cpp", Tests: []string{"Cart.Adds", "Tax.Rounds"}}},
	}}
	kept, dropped := p.choose(tests)
	want := []string{"-R", "^(selected|made by a macro|pattern|whole|unknown program|script)$"}
	if got := ctestFilter(kept, dropped); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := p.googleFilter(kept); !strings.HasPrefix(got, "-Cart.Drops:") || strings.Contains(got, "Adds") {
		t.Errorf("GTEST_FILTER is %s", got)
	}
	p.files[0].Included = true
	if kept, _ = p.choose(tests); !slices.Contains(kept, tests[8]) {
		t.Error("left out a program that may include the selected file")
	}
}

func TestGoogleCases(t *testing.T) {
	const output = "[ RUN      ] A.b\n[       OK ] A.b (20 ms)\n[ RUN      ] P/A.c/0\na.cpp:3: Failure\nValue of: x\n[  FAILED  ] P/A.c/0, where GetParam() = 1 (0 ms)\n" +
		"[ RUN      ] A.d\n[  SKIPPED ] A.d (0 ms)\n[ RUN      ] A.e\n"
	var got []string
	for _, c := range googleCases(output) {
		switch {
		case c.Failure != nil:
			got = append(got, c.Name+" "+c.Failure.Message)
		case c.Skipped == nil:
			got = append(got, c.Name+" "+c.Time)
		}
	}
	if want := []string{"A.b 0.02", "A.c::P/0 Value of: x", "A.e the program ended during this test"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
