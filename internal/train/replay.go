package train

import "github.com/attune/attune/problem"

// Replay scores an exam's models on the stored inputs of a role, and measures
// nothing. Attributes cost what they did then, and prediction is counted. A
// configuration that never ran on an input or its scout is passed over there.
func (h *History) Replay(exam Exam, role problem.Role) *Outcome {
	observations := h.Validation
	if role == problem.Training {
		observations = h.Training
	}
	s := sitting{Campaign: &Campaign{History: h}, Exam: exam, candidates: h.candidates(true), done: h.Space.scouted(observations)}
	return s.outcome()
}
