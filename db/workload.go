package db

// A Workload is what an install did for the calls that a program recorded.
type Workload struct {
	// Seconds is the recorded time of all calls.
	Seconds float64 `json:"seconds"`
	// Speedup is that time over what the same calls would take now, and CI95 the
	// half-width of its 95% interval. A call that was not tuned counts as unchanged.
	Speedup float64 `json:"speedup"`
	CI95    float64 `json:"ci95"`
	// Calls holds those that took longest, in that order.
	Calls []HotCall `json:"calls"`
}

// A HotCall is the recorded calls of one function on inputs that are alike.
type HotCall struct {
	// Call describes them for people.
	Call    string `json:"call"`
	Problem string `json:"problem"`
	Count   int64  `json:"count"`
	// Share is their part of the recorded time, and ShareAfter their part of the time now.
	Share      float64 `json:"share"`
	ShareAfter float64 `json:"share_after"`
	// Speedup is from a race of the two predictors on inputs that the search never saw.
	Speedup float64 `json:"speedup"`
	CI95    float64 `json:"ci95"`
	// Configuration is what they now run, if that has changed.
	Configuration string `json:"configuration,omitempty"`
	// Inputs says what they were tuned on: "shape", "data" for the user's column, or
	// "attributes" for inputs that were made to have theirs. Otherwise NotTuned says why.
	Inputs   string `json:"inputs,omitempty"`
	NotTuned string `json:"not_tuned,omitempty"`
	// Advice names a function that would be faster.
	Advice string `json:"advice,omitempty"`
}
