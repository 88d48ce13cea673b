// Package model holds a trained predictor as data: it evaluates, checks, saves
// and loads one. It knows a few forms (a tree, a forest, dense layers,
// probability tables) and none of the learners that produce them.
//
// A model chooses a ranking: an order of all its configurations, of which the
// first applicable one runs, and whose first never breaks a constraint. It reads
// attributes as float64: a bool is 0 or 1, an enum is the index of its value, and
// NaN is a missing value.
//
// Later versions may add fields, forms and functions, so write struct literals
// with keys.
package model

// Size limits. [Model.Validate] and [Load] refuse what lies beyond them. A later
// version may raise them.
const (
	MaxAttributes     = 1024 // columns of a model
	MaxConfigurations = 1024 // configurations of a model
	MaxWidth          = 1024 // inputs or outputs of a dense layer, and rankings of a form that scores them
)

// Kind is the type of an attribute or a parameter.
type Kind string

// The kinds of attributes and parameters.
const (
	Int   Kind = "int"
	Float Kind = "float"
	Bool  Kind = "bool"
	Enum  Kind = "enum"
)

// Attribute is one column that a model may ask for. An attribute that is
// sampled at several levels has one column for each, with the same name, kind
// and values.
type Attribute struct {
	Name   string   `json:"name"`
	Level  int      `json:"level,omitempty"` // 0 if free; 1 and up if sampled, dearer as it rises
	Kind   Kind     `json:"kind"`
	Values []string `json:"values,omitempty"` // of an enum
	Log    bool     `json:"log,omitempty"`    // ratios matter, not differences
	// MayBeVersion says that the values were few and such as 3.8 and 3.9, so that
	// the text 3.10 need not mean 3.1.
	MayBeVersion bool `json:"may_be_version,omitempty"`
}

// Parameter is one thing that a configuration sets.
type Parameter struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Default is the value where a configuration has no setting. Empty means
	// the kind's zero value.
	Default string `json:"default,omitempty"`
}

// Setting gives a parameter a value, written as strconv reads it.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Configuration is one complete choice of parameters.
type Configuration struct {
	Text     string    `json:"text"` // canonical, such as "algorithm=radix bits=11"
	Settings []Setting `json:"settings,omitempty"`
}

// Provenance says where a model came from. It has no effect on its choices.
type Provenance struct {
	Learner     string `json:"learner"`
	Fingerprint string `json:"fingerprint,omitempty"` // of the host that measured
	Host        string `json:"host,omitempty"`        // its processor's name
	// Hardware holds the rest of that host as name=value pairs. palgo compares it
	// with its own machine to choose among the models of a problem.
	Hardware        string          `json:"hardware,omitempty"`
	Revision        string          `json:"revision,omitempty"` // a digest of the code that was measured
	Inputs          int             `json:"inputs,omitempty"`   // rows learned from
	CrossValidation CrossValidation `json:"cross_validation,omitzero"`
}

// CrossValidation holds a learner's figures on inputs it was not trained on.
// Shares are fractions.
type CrossValidation struct {
	Folds        int     `json:"folds"`         // 0 if there were too few inputs
	Accuracy     float64 `json:"accuracy"`      // share of choices that are the best
	CI95         float64 `json:"ci95"`          // half-width of Accuracy's 95% interval
	NearAccuracy float64 `json:"near_accuracy"` // share of choices within 3% of the best
	Loss         float64 `json:"loss"`          // mean, attributes and prediction included
	LossCI95     float64 `json:"loss_ci95"`     // half-width of Loss's 95% interval
	Relative     bool    `json:"relative"`      // Loss is 1 - best/ours, not ours - best
	Satisfaction float64 `json:"satisfaction"`  // share of choices that meet the accuracy threshold
}

// Model is a trained predictor for one problem. Exactly one of Tree, Forest,
// Dense and Tables is set. A valid model that nobody changes is safe for
// concurrent use.
type Model struct {
	Problem        string          `json:"problem"`
	Provenance     Provenance      `json:"provenance"`
	Attributes     []Attribute     `json:"attributes"`
	Parameters     []Parameter     `json:"parameters"`
	Configurations []Configuration `json:"configurations"`
	// Rankings each order all indexes of Configurations, best first.
	Rankings [][]int `json:"rankings"`
	// Constraints, if there are any, holds those of each configuration. Each
	// configuration must then be the first of some ranking.
	Constraints [][]Constraint `json:"constraints,omitempty"`
	// Exceptions are tried in order, before the form.
	Exceptions []Exception `json:"exceptions,omitempty"`

	Tree   Tree    `json:"tree,omitempty"`
	Forest []Tree  `json:"forest,omitempty"` // the ranking with the least sum of leaf scores wins
	Dense  *Dense  `json:"dense,omitempty"`
	Tables *Tables `json:"tables,omitempty"`
}

// Tree is a binary decision tree. Its root is node 0, and every other node
// comes after its one parent.
type Tree []Node

// Node is a test or, if Yes is 0, a leaf.
type Node struct {
	// A number passes the test if it is at most Threshold, and a bool or an
	// enum if it is among Values. A missing value passes if Missing is set.
	Column    int     `json:"column,omitempty"`
	Threshold float64 `json:"threshold,omitempty"`
	Values    []int   `json:"values,omitempty"`
	Missing   bool    `json:"missing,omitempty"`
	Yes       int     `json:"yes,omitempty"` // next node if the value passes
	No        int     `json:"no,omitempty"`  // next node otherwise

	Ranking int      `json:"ranking,omitempty"` // a single tree's answer
	Inputs  int      `json:"inputs,omitempty"`  // training inputs that reached the leaf
	Scores  []uint16 `json:"scores,omitempty"`  // in a forest: one for each ranking
}

// IsLeaf reports whether n is a leaf.
func (n *Node) IsLeaf() bool { return n.Yes == 0 }

// Dense is a stack of fully connected layers. All but the last are followed by
// max(0, x). The last gives a score for each ranking, and the least wins.
type Dense struct {
	Inputs []Input `json:"inputs"`
	Layers []Layer `json:"layers"`
}

// Input feeds the first layer with (Term - Center) * Scale, or with 0 where
// that is not finite.
type Input struct {
	Term   Term    `json:"term"`
	Center float64 `json:"center,omitempty"`
	Scale  float64 `json:"scale"`
}

// Term is a product of factors, such as n·log n. The empty product is 1.
type Term []Factor

// Factor is a function of one column.
type Factor struct {
	Column int      `json:"column"`
	Of     Function `json:"of,omitempty"`
	Power  float64  `json:"power,omitempty"` // applied after Of; 0 stands for 1
	Value  int      `json:"value,omitempty"` // for Equals
}

// Function is what a factor takes of its column.
type Function string

// The functions of a factor. All but IsMissing keep a missing value missing.
const (
	Identity  Function = ""
	Log2      Function = "log2"       // log₂ max(x, 1)
	SignedLog Function = "signed_log" // ln(1 + |x|), with the sign of x
	Equals    Function = "equals"     // 1 if x is the factor's Value, else 0
	IsMissing Function = "is_missing" // 1 if x is missing, else 0
)

// Layer computes Biases[o] + Σ Weights[o][i]·x[i] for each output o.
type Layer struct {
	Weights [][]float64 `json:"weights"`
	Biases  []float64   `json:"biases"`
}

// Tables is a naive Bayes classifier. Scores are negative logarithms of
// probabilities, one for each ranking; they add up, and the least sum wins.
type Tables struct {
	Prior []float64 `json:"prior"`
	Steps []Step    `json:"steps"`
}

// Step examines one column. A missing value adds nothing.
type Step struct {
	// Stop, unless 0, ends the examination before this step if the leading
	// ranking's posterior probability is already that high.
	Stop   float64 `json:"stop,omitempty"`
	Column int     `json:"column"`
	// Cuts rise, and a value's region is the number of cuts below it.
	Cuts   []float64   `json:"cuts"`
	Scores [][]float64 `json:"scores"` // for each region
}
