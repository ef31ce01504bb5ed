package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// The collector first runs when the heap has 4 MB times its percentage.
	firstPercent = 1600
	// Between collections the heap grows by usualPercent, or by leastRoom if that is more. Where
	// that would take it past largeHeap it grows less, down to leastPercent.
	usualPercent, leastPercent = 150, 35
	leastRoom, largeHeap       = 160 << 20, 1800 << 20
)

// paceCollector lets an ordinary query end before any collection. The usual pace, of one each
// time that the heap doubles, is too fast for a small heap and takes too much room for a large one.
func paceCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(firstPercent)
		paceAfterCollection()
	}
}

func paceAfterCollection() {
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		size := 1 + int64(live[0].Value.Uint64())
		room := min(max(leastRoom, size*usualPercent/100), largeHeap-size)
		debug.SetGCPercent(int(min(firstPercent, max(leastPercent, 100*room/size))))
		paceAfterCollection()
	}, struct{}{})
}
