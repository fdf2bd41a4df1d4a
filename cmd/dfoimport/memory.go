package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go lets the heap grow to twice what is in use. That wastes time on collections while it is small, and memory
// once it holds a whole university. So we allow a fixed amount of garbage, within these percentages.
const (
	garbageAllowance  = 24 << 20
	leastGarbageShare = 25
	mostGarbageShare  = 400
)

// A huge message is plain bytes, which cost nothing to collect. So while the heap has few pointers to follow,
// the process can be held to a limit.
const (
	cheapToCollect = 32 << 20
	cheapLimit     = 192 << 20
)

// tuneCollector runs again after each collection. It leaves alone what the environment has set.
func tuneCollector() {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(heap)
	live := heap[0].Value.Uint64()
	withPointers := heap[1].Value.Uint64()

	share := 100 * garbageAllowance / max(1, live)
	debug.SetGCPercent(int(min(max(share, leastGarbageShare), mostGarbageShare)))
	if withPointers < cheapToCollect {
		debug.SetMemoryLimit(cheapLimit)
	} else {
		debug.SetMemoryLimit(math.MaxInt64)
	}
	runtime.AddCleanup(new(*int), func(struct{}) { tuneCollector() }, struct{}{})
}
