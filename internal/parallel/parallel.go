// Package parallel runs work on every core. A call returns only when all its work has
// ended, and a worker's panic becomes the caller's.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Workers returns how many goroutines For uses at most.
var Workers = sync.OnceValue(func() int { return runtime.GOMAXPROCS(0) })

// AllowForC prepares for workers that spend most of their time in C. If none of Go's processors
// is idle, its scheduler takes theirs away at each call, and polls for that without a pause.
var AllowForC = sync.OnceFunc(func() { runtime.GOMAXPROCS(Workers() + 1) })

// For calls work for each index below n, and waits. Worker is below Workers().
// A panic is raised again in the caller, who can then still run the user's tests.
func For(n int, work func(worker, i int)) {
	var next atomic.Int64
	var fault atomic.Pointer[any]
	var group sync.WaitGroup
	for worker := range min(n, Workers()) {
		group.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					fault.Store(&cause)
				}
			}()
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(worker, i)
			}
		})
	}
	if group.Wait(); fault.Load() != nil {
		panic(*fault.Load())
	}
}

// Do runs some tasks side by side, as For does.
func Do(tasks ...func()) { For(len(tasks), func(_, i int) { tasks[i]() }) }

// Until is For, but starts no more work once ctx has ended, and then returns its error.
func Until(ctx context.Context, n int, work func(worker, i int)) error {
	For(n, func(worker, i int) {
		if ctx.Err() == nil {
			work(worker, i)
		}
	})
	return ctx.Err()
}
