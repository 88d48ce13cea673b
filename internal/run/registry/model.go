package registry

import (
	"strconv"
	"strings"

	"github.com/attune/attune/model"
)

// FromModel returns a valid model as generated code would register it.
func FromModel(m *model.Model) Predictor {
	from := &m.Provenance
	p := Predictor{
		Problem: m.Problem, Learner: from.Learner, Host: from.Fingerprint, CPU: from.Host, Hardware: from.Hardware,
		Attributes: make([]string, len(m.Attributes)), Choose: m.Choose,
	}
	// An attribute that the model never asks for may have vanished since.
	for _, column := range m.Columns() {
		p.Attributes[column] = ColumnText(m.Attributes[column])
	}
	for _, c := range m.Configurations {
		p.Configurations = append(p.Configurations, c.Text)
	}
	for _, ranking := range m.Rankings {
		order := make([]uint16, len(ranking))
		for i, c := range ranking {
			order[i] = uint16(c)
		}
		p.Rankings = append(p.Rankings, order)
	}
	return p
}

// ColumnText names a column as Predictor.Attributes does.
func ColumnText(a model.Attribute) string {
	text := a.Name
	if a.Level > 0 {
		text += "@" + strconv.Itoa(a.Level)
	}
	if a.Kind == model.Enum {
		text += ":" + strings.Join(a.Values, ",")
	}
	return text
}
