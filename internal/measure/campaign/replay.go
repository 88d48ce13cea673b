package campaign

import (
	"github.com/attune/attune/model"
	"github.com/attune/attune/problem"
)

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

// ReplayTraining replays a model on the training inputs without learning
// baselines: the model stands in for them.
func (h *History) ReplayTraining(m *model.Model) *Outcome {
	return h.Replay(Exam{Ours: m, Single: m, OneLevel: m}, problem.Training)
}
