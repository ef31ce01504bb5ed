package sandbox

import (
	"runtime/debug"
	"runtime/metrics"
)

// A gauge measures the heap. Unlike the size of the process, that counts a large
// block before it is touched, and does not count the race detector's own memory.
type gauge struct {
	// base and mapped are what the program held, and had from the system, before the script.
	base, mapped, limit int64
}

func newGauge(limit int64) gauge {
	_, held, mapped := readHeap()
	// Garbage must be collected before it could pass for the script's data, at twice
	// the limit. Much less room would leave a script that is near its limit collecting
	// without end.
	debug.SetMemoryLimit(mapped + limit + 3*limit/4)
	return gauge{base: held, mapped: mapped, limit: limit}
}

// isOver does not wait for a collection if the heap is far over the limit. The
// runtime unmaps nothing, so that shows a huge block that is already collected.
func (g gauge) isOver() bool {
	live, held, mapped := readHeap()
	return live-g.base > g.limit || held-g.base > 2*g.limit || mapped-g.mapped > 4*g.limit
}

// readHeap returns the bytes that the latest collection kept, those of all objects
// now, and all that the runtime has.
func readHeap() (live, held, mapped int64) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/total:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64()), int64(samples[1].Value.Uint64()), int64(samples[2].Value.Uint64())
}
