package problem

import "math/rand/v2"

// An Input is all that is needed to make the same input again. The tuner makes
// neighbours of an input by changing its size and seed, so a recipe should
// state what scales with the size as ratios.
type Input struct {
	// Recipe holds the settings of the problem's generator.
	Recipe Values
	// Size is the amount of work in the problem's own unit, [Traits.SizeUnit].
	Size int64
	Seed uint64
	// Column identifies the user's data that the input is cut from, if any.
	Column string
	// Source is shared by inputs that must stay in one fold, or is empty.
	Source string
	// Name identifies an input that was imported, or one of [Traits.Inputs].
	Name string
}

// Rand returns a generator seeded from the input.
func (in Input) Rand() *rand.Rand { return rand.New(rand.NewPCG(in.Seed, uint64(in.Size))) }

// A Role says what an input is used for.
type Role uint8

// The roles. Nothing is fitted, searched or selected on validation inputs.
const (
	Training Role = iota
	Validation
)

// Env is what the host offers to a run.
type Env struct {
	Processors int
	// Memory is the most bytes that one input may need, with its copies and
	// the scratch of any configuration.
	Memory int64
	// L1, L2 and L3 are the data caches in bytes, never 0.
	L1, L2, L3 int64
	// Jobs is the number of runs that may go on at once, if that is more than 1.
	Jobs int
	// Suite names a family of inputs other than the usual one, or is empty.
	Suite string
	// Launcher is the command that starts a program on many ranks, in which
	// {ranks} stands for their number, and Ranks lists the numbers to train on.
	// Either may be empty.
	Launcher []string
	Ranks    []int
}

// A Draw asks a problem for a random recipe.
type Draw struct {
	Env
	Rand *rand.Rand
	Size int64
	// Role is Validation for inputs that must spread evenly over the patterns,
	// some of which are absent from training.
	Role Role
}

// A Column is a user's real data, in its original order. Exactly one of Ints,
// Floats and Strings is set.
type Column struct {
	Name    string
	Ints    []int64
	Floats  []float64
	Strings []string
	// Width, unless 0, says that Floats holds rows of that many numbers.
	Width int
}

// Len returns the number of values in c, or of rows if it has a Width.
func (c *Column) Len() int { return len(c.Ints) + len(c.Floats)/max(c.Width, 1) + len(c.Strings) }

// A Status says how a run ended.
type Status uint8

// The statuses. Their numbers are stored, and never change.
const (
	OK            Status = iota // the fitness was measured and the result checked
	CutOff                      // ended as hopeless: the fitness is a bound, not a measurement
	NotApplicable               // the configuration cannot run on this input
	Wrong                       // the result failed its check
	Crashed                     // the code panicked, or its process died
	Hung                        // no answer within the time limit
	OutOfMemory                 // past the memory limit
)

var statusNames = [...]string{"ok", "cut off", "not applicable", "wrong", "crashed", "hung", "out of memory"}

func (s Status) String() string {
	if int(s) >= len(statusNames) {
		return "unknown"
	}
	return statusNames[s]
}

// Failed reports whether s rules its configuration out for every input.
func (s Status) Failed() bool { return s >= Wrong }
