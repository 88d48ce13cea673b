package db

import (
	"math"
	"slices"

	"github.com/jmoiron/sqlx"

	"github.com/attune/attune/problem"
)

// A Dataset is all that is stored of one problem on one host. Runs, inputs and
// measurements are in the order in which they were added, and configurations
// in the order in which they were first measured.
type Dataset struct {
	Spec           problem.Spec
	Runs           []Run
	Inputs         []Input
	Configurations []problem.Configuration
	Measurements   []Measurement
	Landmarks      []Landmark
	// Retired counts the measurements that are stored but do not fit Spec.
	Retired int

	// Imported says that the problem came from [DB.Import], with these.
	Imported  bool
	TimeLimit float64
	Steps     []Step
}

// An Input is a stored input with its attributes on one host.
type Input struct {
	problem.Input
	Role problem.Role
	Fold int // from 1; 0 for none
	// Values and Costs have an entry for each of Spec.Readings. A value is
	// encoded by [problem.Field.Number], and NaN if missing. A cost is 0 if unknown.
	Values, Costs []float64
	// StepCosts has an entry for each of Dataset.Steps; it is NaN if unknown.
	StepCosts []float64
}

// A Measurement is a stored [Result].
type Measurement struct {
	Input, Configuration, Run int32 // indexes into the Dataset
	Status                    problem.Status
	Revision                  int
	Fitness, Accuracy         float64 // NaN where there is none
	Message                   string
}

// Load reads a problem's data on one host; it is empty for an unknown host.
// Every revision is included, and telling them apart is up to the caller.
//
// Rows from before a change of definition are read to fit the present one. An
// added attribute is missing, and an added parameter has the default that it
// was added with. A measurement is retired if it was of another fitness, used
// a value that is now outside its domain, or had a parameter that is now
// dropped at anything but its default.
func (d *DB) Load(problemName, fingerprint string) (*Dataset, error) {
	return transact(d, func(tx *sqlx.Tx) (*Dataset, error) { return loadDataset(tx, problemName, fingerprint) })
}

func loadDataset(tx *sqlx.Tx, problemName, fingerprint string) (*Dataset, error) {
	c, err := readCatalog(tx, problemName)
	if err != nil {
		return nil, err
	}
	l := loader{tx: tx, catalog: c, inputs: map[int64]int32{}}
	l.Spec, l.Imported, l.TimeLimit, l.Steps = c.spec, c.Imported, c.TimeLimit, c.Steps
	if err := l.load(fingerprint); err != nil {
		return nil, err
	}
	return new(l.Dataset), nil
}

type loader struct {
	Dataset
	tx      *sqlx.Tx
	catalog *catalog
	hostID  int64
	inputs  map[int64]int32 // indexes by id
}

func (l *loader) load(fingerprint string) error {
	runs, err := runsOn(l.tx, l.Spec.Name, fingerprint)
	if err != nil || len(runs) == 0 {
		return err
	}
	l.hostID = runs[0].hostID
	for _, read := range []func() error{l.readInputs, l.readReadings, l.readStepCosts} {
		if err := read(); err != nil {
			return err
		}
	}
	configurations, err := l.catalog.configurations(l.tx)
	if err != nil {
		return err
	}
	l.Landmarks, err = readLandmarks(l.tx, fingerprint, configurations)
	if err != nil {
		return err
	}
	return l.readMeasurements(runs, configurations)
}

func (l *loader) readInputs() error {
	var (
		in       Input
		id, seed int64
		recipe   string
	)
	unread := slices.Repeat([]float64{math.NaN()}, len(l.Spec.Readings()))
	return each(l.tx, `SELECT i.id, i.recipe, i.size, i.seed, i.column_id, i.source, i.name, h.role, h.fold
		FROM run r JOIN host_input h ON h.run_id = r.id JOIN input i ON i.id = h.input_id
		WHERE r.problem_id = ? AND r.host_id = ? ORDER BY r.started, r.uid, h.seq`, []any{l.catalog.id, l.hostID},
		[]any{&id, &recipe, &in.Size, &seed, &in.Column, &in.Source, &in.Name, &in.Role, &in.Fold}, func() (err error) {
			in.Seed, in.Values, in.Costs = uint64(seed), slices.Clone(unread), make([]float64, len(unread))
			in.Recipe, err = problem.ParseValues(recipe)
			l.inputs[id] = int32(len(l.Inputs))
			l.Inputs = append(l.Inputs, in)
			return err
		})
}

func (l *loader) readReadings() error {
	type key struct{ field, level int64 }
	columns := map[key]int{}
	for i, r := range l.Spec.Readings() {
		columns[key{l.catalog.attributes[l.Spec.Attributes[r.Attribute].Name].ID, int64(r.Level)}] = i
	}
	var (
		k       key
		inputID int64
		value   any
		cost    float64
	)
	return each(l.tx, `SELECT r.input_id, r.field_id, r.level, r.value, r.cost
		FROM input i CROSS JOIN reading r ON r.input_id = i.id AND r.host_id = ? WHERE i.problem_id = ?`,
		[]any{l.hostID, l.catalog.id}, []any{&inputID, &k.field, &k.level, &value, &cost}, func() error {
			i, ok := l.inputs[inputID]
			if !ok {
				return errDangling
			}
			if column, ok := columns[k]; ok {
				f := l.catalog.fields[k.field]
				l.Inputs[i].Values[column], l.Inputs[i].Costs[column] = f.domain.Number(f.decode(value)), cost
			}
			return nil
		})
}

func (l *loader) readStepCosts() error {
	if len(l.Steps) == 0 {
		return nil
	}
	var (
		id, inputID int64
		cost        float64
	)
	index := map[int64]int{}
	for i, step := range l.Steps {
		index[l.catalog.stepIDs[step.Name]] = i
	}
	for i := range l.Inputs {
		l.Inputs[i].StepCosts = slices.Repeat([]float64{math.NaN()}, len(l.Steps))
	}
	return each(l.tx, `SELECT c.input_id, c.step_id, c.cost FROM step_cost c JOIN step s ON s.id = c.step_id
		WHERE s.problem_id = ? AND c.host_id = ?`, []any{l.catalog.id, l.hostID}, []any{&inputID, &id, &cost}, func() error {
		i, ok := l.inputs[inputID]
		if !ok {
			return errDangling
		}
		l.Inputs[i].StepCosts[index[id]] = cost
		return nil
	})
}

// configurationIndex returns a function from the id of a stored configuration
// to its index, which it adds on first use; or to -1 if it is retired. Several
// stored ones may have become the same.
func (l *loader) configurationIndex(present map[int64]problem.Configuration) func(id int64) int32 {
	byID, byText := map[int64]int32{}, map[string]int32{}
	return func(id int64) int32 {
		if i, ok := byID[id]; ok {
			return i
		}
		config, ok := present[id]
		if !ok {
			return -1
		}
		text := config.String()
		if _, ok := byText[text]; !ok {
			byText[text], l.Configurations = int32(len(l.Configurations)), append(l.Configurations, config)
		}
		byID[id] = byText[text]
		return byID[id]
	}
}

func (l *loader) readMeasurements(runs []storedRun, present map[int64]problem.Configuration) error {
	var total int
	if err := l.tx.Get(&total, `SELECT count(*) FROM run r JOIN measurement m ON m.run_id = r.id
		WHERE r.problem_id = ? AND r.host_id = ?`, l.catalog.id, l.hostID); err != nil {
		return err
	}
	l.Measurements = make([]Measurement, 0, total)
	index := l.configurationIndex(present)
	for i, run := range runs {
		l.Runs = append(l.Runs, run.Run)
		if run.fitnessID != l.catalog.fitnessID {
			continue
		}
		if err := eachMeasurement(l.tx, run.id, func(row *measurementRow) error {
			input, ok := l.inputs[row.inputID]
			if !ok {
				return errDangling
			}
			m := Measurement{
				Input: input, Configuration: index(row.configurationID), Run: int32(i),
				Status: problem.Status(row.status), Revision: int(row.revision),
				Fitness: row.fitness, Accuracy: math.NaN(), Message: row.message,
			}
			if run.accuracyID == l.catalog.accuracyID {
				m.Accuracy = row.accuracy
			}
			if m.Configuration >= 0 {
				l.Measurements = append(l.Measurements, m)
			}
			return nil
		}); err != nil {
			return err
		}
	}
	l.Retired = total - len(l.Measurements)
	return nil
}

type measurementRow struct {
	inputID, configurationID, revision, status int64
	fitness, accuracy                          float64 // NaN where there is none
	message                                    string
}

// eachMeasurement calls f for the measurements of a run, in their order.
func eachMeasurement(tx *sqlx.Tx, runID int64, f func(*measurementRow) error) error {
	// Scanning into interfaces avoids reflection; the table's types are strict.
	var inputID, configurationID, revision, status, fitness, accuracy, message any
	var row measurementRow
	return each(tx, `SELECT input_id, configuration_id, revision, status, fitness, accuracy, message
		FROM measurement WHERE run_id = ? ORDER BY seq`, []any{runID},
		[]any{&inputID, &configurationID, &revision, &status, &fitness, &accuracy, &message}, func() error {
			text, _ := message.(string)
			row = measurementRow{integer(inputID), integer(configurationID), integer(revision), integer(status), floatOrNaN(fitness), floatOrNaN(accuracy), text}
			return f(&row)
		})
}

func integer(column any) int64 {
	n, _ := column.(int64)
	return n
}

func floatOrNaN(column any) float64 {
	if x, ok := column.(float64); ok {
		return x
	}
	return math.NaN()
}
