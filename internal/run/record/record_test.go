package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/attune/attune/internal/run/call"
)

// begin begins a call whose kind is told by n.
func begin(n int) Call {
	o := call.Defaults()
	id := Identify("F", uint64(n), 0, 0, &o)
	if c, known := Begin(id); known {
		return c
	}
	return BeginNew(id, kindOf(n), &o)
}

func kindOf(n int) *Kind { return &Kind{Function: "F", Problem: "p", Fields: "n", Values: []int{n}} }

func callOf(n int) { begin(n).End() }

// sumsOf reads a file as any JSON reader would, and adds up the calls for each n.
func sumsOf(t *testing.T, text string) (calls map[int]int64, total int64) {
	t.Helper()
	calls = map[int]int64{}
	for line := range strings.Lines(text) {
		var l struct {
			Calls int64
			N     int
		}
		if err := json.Unmarshal([]byte(line), &l); err != nil {
			t.Fatalf("%v in %q", err, line)
		}
		calls[l.N] += l.Calls
		total += l.Calls
	}
	return calls, total
}

func TestEveryCallIsCounted(t *testing.T) {
	var out bytes.Buffer
	r := Start(&out)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for i := range 9000 {
				callOf(1 + i%3)
			}
		})
	}
	group.Wait()
	if err := r.Stop(); err != nil || On() {
		t.Fatalf("Stop: %v, on: %v", err, On())
	}
	written := out.String()
	callOf(1)
	if calls, _ := sumsOf(t, written); calls[1] != 24000 || calls[2] != 24000 || calls[3] != 24000 || r.Stop() != nil || out.String() != written {
		t.Errorf("counted %v", calls)
	}
}

func TestTimesAreThoseOfTheCalls(t *testing.T) {
	var out bytes.Buffer
	r, start := Start(&out), time.Now()
	for range 3 {
		c := begin(1)
		time.Sleep(2 * time.Millisecond)
		c.End()
	}
	took := time.Since(start)
	_ = r.Stop()
	var sum Counts
	for line := range strings.Lines(out.String()) {
		c, _ := cutCounts(line)
		sum.Add(c)
	}
	if got := time.Duration(sum.Nanoseconds); sum.Calls != 3 || got < 5*time.Millisecond || got > took {
		t.Errorf("%d calls in %v, which took %v", sum.Calls, got, took)
	}
}

func TestEndlessKindsStayBounded(t *testing.T) {
	var out bytes.Buffer
	r := Start(&out)
	const kinds = 20 * MostKinds
	for n := range kinds {
		callOf(n + 1)
	}
	_ = r.Stop()
	if calls, total := sumsOf(t, out.String()); len(r.table.Load().all) > MostKinds+1 || len(calls) > kinds/4 || total != kinds {
		t.Errorf("%d calls of %d kinds were written, and %d kinds are held", total, len(calls), len(r.table.Load().all))
	}
}

// However long calls take together, a stream gets few writes.
func TestWritesGrowRare(t *testing.T) {
	var out bytes.Buffer
	r := Start(&out)
	for range 100_000 {
		callOf(1)
		r.advance(time.Hour, false)
	}
	_ = r.Stop()
	if lines := strings.Count(out.String(), "\n"); lines > 80 {
		t.Errorf("%d lines for eleven years", lines)
	}
}

type fullDisk struct{ room, writes int }

var errNoRoom = errors.New("no room")

func (d *fullDisk) Write(b []byte) (int, error) {
	d.writes++
	if len(b) > d.room {
		return d.room, errNoRoom
	}
	d.room -= len(b)
	return len(b), nil
}

func TestAFailedWriteOnlyShowsInStop(t *testing.T) {
	disk := &fullDisk{room: len(Header) + 10}
	r := Start(disk)
	for n := range 100 {
		callOf(n)
	}
	if err := r.Stop(); !errors.Is(err, errNoRoom) || disk.writes != 2 {
		t.Errorf("Stop returned %v after %d writes", err, disk.writes)
	}
}

func TestAnEarlierRecorderPauses(t *testing.T) {
	var outer, inner bytes.Buffer
	first := Start(&outer)
	second := Start(&inner)
	callOf(1)
	_ = second.Stop()
	callOf(2)
	_ = first.Stop()
	a, _ := sumsOf(t, outer.String())
	b, _ := sumsOf(t, inner.String())
	if a[1] != 0 || a[2] != 1 || b[1] != 1 || b[2] != 0 {
		t.Errorf("outer %v, inner %v", a, b)
	}
}

func TestManyWritersShareABoundedFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "w")
	var lines []byte
	for n := range 50 {
		kind := kindOf(n).text(&call.Options{})
		lines = appendSample(appendLine(lines, Counts{Calls: 1, Nanoseconds: 7}, kind), kind, nil, 5)
	}
	const writers, writes = 5, 80
	var group sync.WaitGroup
	start := func() {
		w, err := Open(path, func(err error) { t.Error(err) })
		if err != nil {
			t.Fatal(err)
		}
		group.Go(func() {
			for done := 0; done < writes; {
				if _, err := w.Write(lines); !errors.Is(err, errBusy) {
					done++
				}
			}
		})
	}
	for range writers - 1 {
		start()
	}
	group.Wait()
	start() // alone, since the others may have kept each other from compacting
	group.Wait()
	text, _ := os.ReadFile(path)
	if _, total := sumsOf(t, string(text)); canLock && total != 50*writers*writes || len(text) > len(lines)*writers*writes/2 {
		t.Errorf("%d calls in %d bytes", total, len(text))
	}
}

func TestCompactingKeepsTheHeaviestAndTheTotal(t *testing.T) {
	text := []byte(Header + `{"calls":9,"ns":9,"function":"F","problem":"p","type":"int","n":1`) // cut short
	for n := 1; n <= 3*MostKinds; n++ {
		kind := kindOf(n).text(&call.Options{})
		text = appendSample(appendLine(text, Counts{Calls: 2, Nanoseconds: int64(n)}, kind), kind, nil, 5)
	}
	once := string(compact(string(text)))
	for _, text := range []string{once, string(compact(once + once))} {
		calls, total := sumsOf(t, text)
		if len(calls) > MostKinds+1 || calls[3*MostKinds] == 0 || calls[1] != 0 || total/calls[3*MostKinds] != 3*MostKinds {
			t.Errorf("%d calls of %d kinds, %d of the heaviest", total, len(calls), calls[3*MostKinds])
		}
	}
}

// Compacting replaces the file that the path led to at the start, and keeps its mode.
func TestCompactingFollowsLinks(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	target := filepath.Join(folder, "w")
	if err := errors.Join(os.WriteFile(target, nil, 0o600), os.Mkdir("links", 0o777),
		os.Symlink("second", "links/first"), os.Symlink("../w", "links/second")); err != nil {
		t.Skip(err)
	}
	w, err := Open("links/first", nil)
	if err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(target)
	t.Chdir(t.TempDir())
	line := appendLine(nil, Counts{Calls: 1}, kindOf(1).text(&call.Options{}))
	if _, err := w.Write(bytes.Repeat(line, leastGrowth/10)); err != nil {
		t.Fatal(err)
	}
	after, _ := os.Stat(target)
	text, _ := os.ReadFile(filepath.Join(folder, "links/first"))
	if _, total := sumsOf(t, string(text)); total != leastGrowth/10 || after.Size() > 200 || after.Mode() != before.Mode() {
		t.Errorf("%d calls in %d bytes, with the mode %v", total, after.Size(), after.Mode())
	}
}

func TestAForeignFileIsLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(path, []byte("package main\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	_, err := Open(path, nil)
	if text, _ := os.ReadFile(path); !errors.Is(err, errForeign) || string(text) != "package main\n" {
		t.Errorf("Open: %v; the file holds %q", err, text)
	}
}
