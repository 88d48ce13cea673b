package db

import "encoding/json"

// A Verdict says which predictor an install left in use for one of palgo's problems.
// The latest on a kind of host is what gets generated there.
type Verdict struct {
	// Model is the predictor, as a model file.
	Model json.RawMessage `json:"model"`
	// Trained counts the training inputs that there were.
	Trained int `json:"trained"`
	// Gain is nil where no race has ended: the install was stopped, or had no time.
	Gain *Gain `json:"gain,omitempty"`
	// Workload is the last one that the predictor was tuned for. Rules holds the parts of
	// the model that are for recorded calls, so that later installs keep them.
	Workload *Workload       `json:"workload,omitempty"`
	Rules    json.RawMessage `json:"rules,omitempty"`
}

// A Gain compares real calls after an install with the same calls before it.
type Gain struct {
	// Speedup is a geometric mean, and CI95 the half-width of its 95% interval.
	Speedup float64 `json:"speedup"`
	CI95    float64 `json:"ci95"`
	// Replaced says that the predictor in use has changed.
	Replaced bool `json:"replaced"`
	// Inputs counts those that the figure was measured on. None of them had a part
	// in deciding where to replace.
	Inputs int `json:"inputs,omitempty"`
	// Most says where the gain is greatest, if that stands out.
	Most string `json:"most,omitempty"`
}
