package bulk

import (
	"runtime"
	"strconv"
	"testing"
)

func TestArraysAreZeroWholeAndKeptByTheCollector(t *testing.T) {
	type odd struct {
		text string
		_    [3]int32
	}
	for _, n := range []int{0, 1, least / 32, hugePage / 32, hugePage/32 + 1, 200_000} {
		list := Make[odd](n)
		if len(list) != n || cap(list) != n {
			t.Fatalf("Make(%d) has length %d and capacity %d", n, len(list), cap(list))
		}
		for i := range list {
			if list[i] != (odd{}) {
				t.Fatalf("element %d of %d is %v", i, n, list[i])
			}
			list[i].text = strconv.Itoa(i + 1000)
		}
		runtime.GC()
		for i := range list {
			if want := strconv.Itoa(i + 1000); list[i].text != want {
				t.Fatalf("element %d of %d is %q, want %q", i, n, list[i].text, want)
			}
		}
	}
}
