package db

import (
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/attune/attune/problem"
)

// A Summary counts what is stored of one problem on one host, retired rows included.
type Summary struct {
	Problem          string    `json:"name"`
	Imported         bool      `json:"imported"`
	Host             string    `json:"host"` // the fingerprint; empty if the problem has no run
	Runs             int       `json:"runs"`
	LastRun          time.Time `json:"last_run,omitzero"`
	Inputs           int       `json:"inputs"`
	ValidationInputs int       `json:"validation_inputs"` // among Inputs
	Configurations   int       `json:"configurations"`
	Measurements     int       `json:"measurements"`
	Failures         int       `json:"failures"` // among Measurements
}

// Problems lists every problem on every host where it has a run, by name and
// then by fingerprint.
func (d *DB) Problems() ([]Summary, error) {
	return transact(d, func(tx *sqlx.Tx) ([]Summary, error) {
		var (
			all  []Summary
			s    Summary
			last *int64
		)
		err := each(tx, `WITH
			runs AS (SELECT problem_id, host_id, count(*) AS n, max(started) AS last FROM run GROUP BY 1, 2),
			inputs AS (SELECT i.problem_id, h.host_id, count(*) AS n, sum(h.role = ?) AS validation
				FROM host_input h JOIN input i ON i.id = h.input_id GROUP BY 1, 2),
			results AS (SELECT r.problem_id, r.host_id, count(*) AS n, sum(m.status >= ?) AS failures,
					count(DISTINCT m.configuration_id) AS configurations
				FROM run r CROSS JOIN measurement m ON m.run_id = r.id GROUP BY 1, 2)
			SELECT p.name, p.imported, coalesce(h.fingerprint, ''), coalesce(runs.n, 0), runs.last,
				coalesce(inputs.n, 0), coalesce(validation, 0), coalesce(configurations, 0), coalesce(results.n, 0), coalesce(failures, 0)
			FROM problem p LEFT JOIN runs ON runs.problem_id = p.id LEFT JOIN host h ON h.id = runs.host_id
				LEFT JOIN inputs ON (inputs.problem_id, inputs.host_id) = (p.id, h.id)
				LEFT JOIN results ON (results.problem_id, results.host_id) = (p.id, h.id)
			ORDER BY p.name, h.fingerprint`, []any{problem.Validation, problem.Wrong},
			[]any{&s.Problem, &s.Imported, &s.Host, &s.Runs, &last, &s.Inputs, &s.ValidationInputs, &s.Configurations, &s.Measurements, &s.Failures},
			func() error {
				row := s
				if last != nil {
					row.LastRun = time.Unix(0, *last).UTC()
				}
				all = append(all, row)
				return nil
			})
		return all, err
	})
}
