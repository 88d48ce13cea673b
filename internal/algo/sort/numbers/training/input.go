package training

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"runtime/debug"
	"slices"
	"unsafe"

	"github.com/attune/attune/internal/algo/sort/numbers"
	"github.com/attune/attune/internal/algo/sort/numbers/algo"
	"github.com/attune/attune/internal/algo/sort/numbers/kernel"
	"github.com/attune/attune/internal/algo/sort/numbers/pattern"
	"github.com/attune/attune/internal/algo/sort/numbers/probe"
	"github.com/attune/attune/internal/run/call"
	"github.com/attune/attune/internal/run/scratch"
	"github.com/attune/attune/problem"
)

// An input is numbers to sort, and the means allotted to sorting them.
type input struct {
	keys
	described probe.Input
	options   call.Options
	call      numbers.Call
	// cold inputs are sorted with no scratch at hand.
	cold bool
}

// keys hides the element type.
type keys interface {
	probe() probe.Input
	restore()
	sort(o *call.Options, plan *algo.Plan)
	sortByPeer()
	check() error
}

type typed[E pattern.Number] struct {
	original, work []E
	hash           uint64
}

func (t *typed[E]) probe() (in probe.Input) {
	probe.Describe(&in, t.work, false)
	return in
}

func (t *typed[E]) restore()    { copy(t.work, t.original) }
func (t *typed[E]) sortByPeer() { slices.Sort(t.work) }

func (t *typed[E]) sort(o *call.Options, plan *algo.Plan) {
	numbers.SortWith(t.work, o, plan)
}

func (t *typed[E]) check() error {
	for i := 1; i < len(t.work); i++ {
		if cmp.Less(t.work[i], t.work[i-1]) {
			return fmt.Errorf("element %d, %v, is less than the one before, %v", i, t.work[i], t.work[i-1])
		}
	}
	if multisetHash(t.work) != t.hash {
		return errors.New("the result is not a permutation of the input")
	}
	return nil
}

// multisetHash depends on the elements' bits and not on their order.
func multisetHash[E pattern.Number](x []E) uint64 {
	switch unsafe.Sizeof(x[0]) {
	case 8:
		return hashBits(kernel.View[uint64](x))
	case 4:
		return hashBits(kernel.View[uint32](x))
	case 2:
		return hashBits(kernel.View[uint16](x))
	}
	return hashBits(kernel.View[uint8](x))
}

func hashBits[E uint8 | uint16 | uint32 | uint64](x []E) (sum uint64) {
	for _, e := range x {
		hi, lo := bits.Mul64(uint64(e)^0x9e3779b97f4a7c15, uint64(e)^0xd1342543de82ef95)
		sum += hi ^ lo
	}
	return sum
}

func makeKeys[E pattern.Number](in problem.Input, column *problem.Column) keys {
	x := make([]E, in.Size)
	if column == nil {
		pattern.Fill(x, patternOf(in.Recipe), in.Seed)
	} else {
		x = x[:min(len(x), column.Len())]
		first := in.Rand().IntN(column.Len() - len(x) + 1)
		for i := range x {
			if column.Ints != nil {
				x[i] = E(column.Ints[first+i])
			} else {
				x[i] = E(column.Floats[first+i])
			}
		}
	}
	return &typed[E]{x, slices.Clone(x), multisetHash(x)}
}

var makers = map[string]func(problem.Input, *problem.Column) keys{
	"int8": makeKeys[int8], "int16": makeKeys[int16],
	"int32": makeKeys[int32], "int64": makeKeys[int64], "uint64": makeKeys[uint64],
	"float32": makeKeys[float32], "float64": makeKeys[float64],
}

func generate(in problem.Input, column *problem.Column) (*input, error) {
	maker := makers[in.Recipe.Enum("type")]
	p := patternOf(in.Recipe)
	known := slices.Contains(pattern.Distributions, p.Distribution) && slices.Contains(pattern.Orders, p.Order)
	if maker == nil || column == nil && !known {
		return nil, fmt.Errorf("%q is not a recipe for numbers to sort", in.Recipe)
	}
	x := maker(in, column)
	return &input{
		keys: x, described: x.probe(),
		options: call.Options{Workers: in.Recipe.Int("processors"), MaxScratch: call.Unlimited},
		cold:    in.Recipe.Bool("cold") && in.Size >= leastColdKeys,
	}, nil
}

// reset restores the numbers, and leaves scratch for them at hand or not.
func (in *input) reset() {
	if in.cold {
		scratch.Drop()
		debug.FreeOSMemory()
	} else if bytes := in.described.Len * int(in.described.Size); !scratch.Warm[byte](bytes) {
		buffer := scratch.Get[byte](bytes)
		clear(buffer.S) // touch its pages
		buffer.Release()
	}
	in.restore()
}

// freshCall returns a call that has not yet been asked anything.
func (in *input) freshCall() *numbers.Call {
	if in.cold && in.call.AskedWarm {
		scratch.Drop() // asking whether scratch is warm has made the next answer yes
	}
	in.call = numbers.Call{Input: &in.described, Workers: in.options.Workers}
	return &in.call
}
