package scratch

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"
	"unsafe"
	"weak"
)

func TestBuffersAreAlignedAndDisjoint(t *testing.T) {
	for n := 1; n < 1<<20; n += n/7 + 1 {
		a, b := Get[uint32](n), Get[uint32](n)
		a.S[0], a.S[n-1], b.S[0], b.S[n-1] = 1, 1, 2, 2
		if len(a.S) != n || uintptr(unsafe.Pointer(&a.S[0]))%64 != 0 || a.S[0] != 1 || a.S[n-1] != 1 {
			t.Fatalf("n = %d: length %d at %p, ends %d and %d", n, len(a.S), a.S, a.S[0], a.S[n-1])
		}
		if f := Footprint(4 * n); f < 4*n || f > max(5*n, minBytes)+align {
			t.Fatalf("Footprint(%d) = %d", 4*n, f)
		}
		a.Release()
		b.Release()
	}
}

func TestWarmCallsAllocateNothing(t *testing.T) {
	type record struct {
		Name string
		ID   int
	}
	if n := testing.AllocsPerRun(50, func() {
		Get[float64](1 << 18).Release()
		Get[record](1 << 14).Release()
	}); n != 0 {
		t.Errorf("%v allocations a call", n)
	}
}

func TestABlockOnAnotherProcessorIsLentOnce(t *testing.T) {
	type own struct{ _ *int } // a kind that no other test has
	first := Get[own](10)
	first.Release()
	released := &first.block.kind.small[0].released
	for released.Get() != nil { // as if another processor held it
	}
	second := Get[own](10)
	released.Put(first.block) // which then looks for a block
	if third := Get[own](10); second.block != first.block || third.block == first.block {
		t.Errorf("after the release of %p, %p and %p are lent", first.block, second.block, third.block)
	}
}

func TestReleasedScratchKeepsNothingAlive(t *testing.T) {
	buf := Get[struct{ p [1]*[64]byte }](1 << 16)
	buf.S[9].p[0] = new([64]byte)
	w := weak.Make(buf.S[9].p[0])
	runtime.GC()
	if w.Value() == nil {
		t.Fatal("the collector does not see pointers in borrowed scratch")
	}
	buf.Release()
	runtime.GC()
	if w.Value() != nil {
		t.Error("released scratch keeps its contents alive")
	}
	runtime.KeepAlive(buf)
}

func TestIdleBlocksAreCollected(t *testing.T) {
	Get[byte](1 << 22).Release()
	for i := 0; held() > 0; i++ {
		if i == 100 {
			t.Fatalf("%d bytes are still held", held())
		}
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
}

func TestWarm(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	const n = 1 << 24
	Drop()
	if first, second := Warm[byte](n), Warm[byte](n); first || !second {
		t.Errorf("asked twice: %v, %v; want false, true", first, second)
	}
	Drop()
	Get[byte](n).Release()
	if !Warm[uint64](n/8) || Warm[string](n/16) {
		t.Error("a released block must serve all pointer-free types, and only those")
	}
}

func TestAffordable(t *testing.T) {
	Drop()
	runtime.GC()
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(256 << 20))
	if !Affordable(16<<20) || Affordable(256<<20) {
		t.Error("under a limit of 256 MiB, 16 MiB must fit and 256 MiB must not")
	}
}

func held() int64 {
	shelf.mu.Lock()
	defer shelf.mu.Unlock()
	return shelf.held()
}

// keptOf borrows so many blocks at once, releases them, and returns the bytes of
// those that outlast a collection.
func keptOf(count, bytes int) (kept int) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	Drop()
	buffers, blocks := make([]Buffer[byte], count), make([]weak.Pointer[byte], count)
	for i := range buffers {
		buffers[i] = Get[byte](bytes)
		blocks[i] = weak.Make(&buffers[i].S[0])
	}
	for _, buf := range buffers {
		buf.Release()
	}
	clear(buffers)
	runtime.GC()
	for _, b := range blocks {
		if b.Value() != nil {
			kept += bytes
		}
	}
	return kept
}

func TestWhatIsKeptIsBounded(t *testing.T) {
	for _, bytes := range []int{smallBytes, 8 << 20, 2 * MostKept} {
		if kept := keptOf(2*MostKept/bytes, bytes); kept > MostKept {
			t.Errorf("%d bytes are kept in blocks of %d", kept, bytes)
		}
	}
}

func TestLessIsKeptNearTheMemoryLimit(t *testing.T) {
	shelf.mu.Lock()
	defer shelf.mu.Unlock()
	shelf.slots = nil
	used := shelf.inUse()
	far, near, over := shelf.allowance(used+1<<30), shelf.allowance(used+32<<20), shelf.allowance(used/2)
	if far != MostKept-mostPooled || near <= 0 || near >= 32<<20 || over > 0 {
		t.Errorf("may keep %d bytes far from the limit, %d within 32 MiB of it, and %d beyond it", far, near, over)
	}
}

func TestBlocksBeyondTheBoundAreUsedAgain(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(1 << 40))
	if n := testing.AllocsPerRun(20, func() {
		if Affordable(2 * MostKept) {
			Get[byte](2 * MostKept).Release()
		}
	}); n != 0 {
		t.Errorf("%v allocations a call", n)
	}
}
