package dist

import (
	"encoding/json"
	"hash/crc64"
	"slices"

	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/comm"
)

// A Call is a collective call that all ranks are known to be in.
type Call struct {
	*World
	// Starts holds where each rank's elements begin among all, and their total.
	Starts []int
	// Notes holds each rank's note.
	Notes []Note
	// explain says that some rank wants to know the decision.
	explain bool
}

// A Note is a few words about a rank's input.
type Note [3]int64

// An opening is what the ranks tell each other at the start of a call.
type opening struct {
	note    Note
	call    uint64
	count   int
	explain bool
}

var checksums = crc64.MakeTable(crc64.ECMA)

// Begin opens a collective call, to which this rank brings so many elements. The
// text names the call and all that the ranks must give alike. Ranks that differ in
// it would wait for each other for ever, so they panic instead. o may be nil.
func (w *World) Begin(text string, count int, o *call.Options) *Call {
	return w.BeginWith(text, count, o, Note{})
}

// BeginWith is Begin that also tells the others a note, at no cost in messages.
func (w *World) BeginWith(text string, count int, o *call.Options, note Note) *Call {
	if w.ended {
		Refuse("%s was called after its job had ended", text)
	}
	if o != nil && o.Algorithm != "" {
		text += " by " + o.Algorithm
	}
	all := comm.Allgather(w, opening{note, crc64.Checksum([]byte(text), checksums), count, o != nil && o.Explain != nil})
	if odd := slices.IndexFunc(all, func(g opening) bool { return g.call != all[0].call }); odd >= 0 {
		first, other := comm.BroadcastBytes(w, 0, []byte(text)), comm.BroadcastBytes(w, odd, []byte(text))
		Refuse("the ranks are out of step: rank 0 is at %s, but rank %d is at %s", first, odd, other)
	}
	c := &Call{World: w, Starts: make([]int, len(all)+1), Notes: make([]Note, len(all))}
	for rank, g := range all {
		c.Starts[rank+1], c.explain = c.Starts[rank]+g.count, c.explain || g.explain
		c.Notes[rank] = g.note
	}
	return c
}

// Total returns the number of elements on all ranks.
func (c *Call) Total() int { return c.Starts[len(c.Starts)-1] }

// CheckRoot panics unless there is such a rank.
func (w *World) CheckRoot(root int) {
	if root < 0 || root >= w.Size() {
		Refuse("the root is %d, but the ranks are 0 to %d", root, w.Size()-1)
	}
}

// An answer is rank 0's plan, or its request for a sample.
type answer[P any] struct {
	plan   P
	sample bool
}

// Agree returns the same plan on every rank: the fixed one, unless that is nil, or
// else the one that rank 0 predicts. The others' predictors are not asked, so they
// may differ. They call sample for each [RequestSample]. P must hold no pointers.
func Agree[P any](c *Call, o *call.Options, fixed *P, predict func(*call.Options) *P, sample func()) P {
	var (
		v        answer[P]
		decision call.Decision
	)
	if c.Rank() == 0 {
		if fixed == nil {
			ours := *o
			if c.explain {
				ours.Explain = &decision
			}
			fixed = predict(&ours)
		}
		v.plan = *fixed
	}
	for v = comm.BroadcastValue(c, 0, v); v.sample; v = comm.BroadcastValue(c, 0, v) {
		sample()
	}
	if c.explain {
		c.share(&decision, o)
	}
	return v.plan
}

// RequestSample has the other ranks join rank 0, which is predicting a plan P, in
// gathering a sample.
func RequestSample[P any](c *Call) { comm.BroadcastValue(c, 0, answer[P]{sample: true}) }

// share gives rank 0's decision to the ranks that want it.
func (c *Call) share(decision *call.Decision, o *call.Options) {
	text, err := json.Marshal(decision)
	if err == nil {
		err = json.Unmarshal(comm.BroadcastBytes(c, 0, text), decision)
	}
	if err != nil {
		panic(err)
	}
	if o.Explain != nil {
		*o.Explain = *decision
		o.Explain.Workers = c.Workers(o)
	}
}
