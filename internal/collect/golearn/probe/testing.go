//go:build ignore

// This file joins the standard package testing. It must compile with Go 1.21.

package testing

import (
	"math"
	"os"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"unsafe"
)

// winnowUnits is a chain to which each instrumented package adds a link: the link
// before, its description, a flag for each function, and its variables' addresses.
//
//go:linkname winnowUnits winnow.units
var winnowUnits []any

func init() {
	if os.WinnowMode != 0 {
		os.WinnowState = winnowState
		os.WinnowExit = func(code int) {
			winnowFlush()
			os.WinnowLog("exit", strconv.Itoa(code))
		}
	}
}

func winnowEach(visit func(description string, flags []*uint8, variables []any)) {
	for link := winnowUnits; link != nil; link = link[0].([]any) {
		if flags, ok := link[2].([]*uint8); ok {
			visit(link[1].(string), flags, link[3].([]any))
		}
	}
}

// winnowFlush logs the functions that have run since it was last called.
func winnowFlush() {
	ran, first := []string{"ran"}, 0
	winnowEach(func(_ string, flags []*uint8, _ []any) {
		ran, first = winnowTake(ran, flags, first), first+len(flags)
	})
	os.WinnowLog(ran...)
}

//go:norace
func winnowTake(ran []string, flags []*uint8, first int) []string {
	for i, flag := range flags {
		if *flag != 0 {
			*flag, ran = 0, append(ran, strconv.Itoa(first+i))
		}
	}
	return ran
}

// winnowMark logs an event of a top-level test, at which another stretch of work begins.
func winnowMark(kind, name string) {
	if os.WinnowMode != 0 && name != "" && !strings.Contains(name, "/") {
		winnowFlush()
		os.WinnowLog(kind, name)
	}
}

func winnowSpoil(name string) { os.WinnowLog("spoil", name) }

// winnowSurroundings returns the state that all code shares without naming a variable.
func winnowSurroundings() (sum uint64) {
	for _, entry := range os.Environ() {
		sum += winnowText(entry)
	}
	dir, _ := os.WinnowDir()
	return sum + winnowText(dir)
}

func winnowCheck(before uint64) {
	if winnowSurroundings() != before {
		os.WinnowLog("leak")
	}
}

func winnowList(m *M) {
	if os.WinnowMode != 'l' {
		return
	}
	os.WinnowLog("package", m.deps.ImportPath())
	winnowEach(func(description string, _ []*uint8, _ []any) { os.WinnowLog("unit", description) })
	for _, test := range m.tests {
		os.WinnowLog("test", test.Name)
	}
	for _, target := range m.fuzzTargets {
		os.WinnowLog("test", target.Name)
	}
	for _, example := range m.examples {
		os.WinnowLog("test", example.Name)
	}
}

func winnowState() {
	sums := []string{"state"}
	winnowEach(func(_ string, _ []*uint8, variables []any) {
		for _, variable := range variables {
			h := winnowHasher{budget: 1 << 14}
			sums = append(sums, strconv.FormatUint(h.sum(reflect.ValueOf(variable).Elem()), 36))
		}
	})
	os.WinnowLog(sums...)
}

// A winnowHasher sums what a value leads to, in a way that does not depend on addresses.
type winnowHasher struct {
	// budget is the number of values that may yet be visited.
	budget int
	seen   map[winnowPointer]uint64
}

type winnowPointer struct {
	to uintptr
	of reflect.Type
}

func winnowMix(a, b uint64) uint64 {
	a = (a ^ b + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9
	return a ^ a>>31
}

func winnowText(text string) uint64 {
	sum := uint64(len(text))
	for i := 0; i < len(text) && i < 1024; i++ {
		sum = winnowMix(sum, uint64(text[i]))
	}
	return sum
}

func (h *winnowHasher) sum(v reflect.Value) (sum uint64) {
	if h.budget--; h.budget < 0 {
		return 0
	}
	switch kind := v.Kind(); {
	case v.CanInt():
		return uint64(v.Int())
	case v.CanUint():
		return v.Uint()
	case v.CanFloat():
		return math.Float64bits(v.Float())
	case v.CanComplex():
		return winnowMix(math.Float64bits(real(v.Complex())), math.Float64bits(imag(v.Complex())))
	case kind == reflect.String:
		return winnowText(v.String())
	case kind == reflect.Struct:
		return h.fields(v)
	case kind != reflect.Array && v.IsZero():
		return 0
	case kind == reflect.Array || kind == reflect.Slice:
		sum = uint64(v.Len()) + 1
		for i := 0; i < v.Len() && h.budget > 0; i++ {
			sum = winnowMix(sum, h.sum(v.Index(i)))
		}
		return sum
	case kind == reflect.Map:
		// The order of entries is random, so part of a map would differ each time.
		sum = uint64(v.Len()) + 1
		for entries := v.MapRange(); v.Len() < h.budget/2 && entries.Next(); {
			sum += winnowMix(winnowMix(1, h.sum(entries.Key())), h.sum(entries.Value()))
		}
		if h.budget/2 <= v.Len() {
			return uint64(v.Len()) + 1
		}
		return sum
	case kind == reflect.Interface:
		return winnowMix(winnowText(v.Elem().Type().String()), h.sum(v.Elem()))
	case kind == reflect.Pointer:
		return h.target(v)
	case kind == reflect.Func:
		return winnowText(runtime.FuncForPC(v.Pointer()).Name())
	case kind == reflect.Chan:
		return uint64(v.Len()) + 1
	}
	return 1
}

func (h *winnowHasher) target(v reflect.Value) uint64 {
	key := winnowPointer{v.Pointer(), v.Type()}
	sum, ok := h.seen[key]
	if !ok {
		if h.seen == nil {
			h.seen = map[winnowPointer]uint64{}
		}
		h.seen[key] = 1
		sum = winnowMix(1, h.sum(v.Elem()))
		h.seen[key] = sum
	}
	return sum
}

func (h *winnowHasher) fields(v reflect.Value) (sum uint64) {
	switch path, name := v.Type().PkgPath(), v.Type().Name(); {
	case path == "sync/atomic" && strings.HasPrefix(name, "Pointer[") && v.NumField() == 3:
		// Its first field is there to name the type.
		return h.sum(reflect.NewAt(v.Field(0).Type().Elem().Elem(), unsafe.Pointer(v.Field(2).UnsafePointer())))
	case path == "sync" && name != "Once" && name != "Map", path == "time" && name == "Location",
		path == "os", path == "regexp", path == "reflect", path == "internal/abi", path == "testing", path == "strings" && name == "Replacer":
		// These change with use, and hand nothing over.
		return 0
	case path == "internal/sync" && strings.HasPrefix(name, "HashTrieMap["):
		// The rest of a sync.Map is seeded at random, and this says that it is in use.
		return h.sum(v.Field(0))
	}
	for i := 0; i < v.NumField(); i++ {
		sum = winnowMix(sum, h.sum(v.Field(i)))
	}
	return sum
}
