package db

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/jmoiron/sqlx"

	"github.com/attune/attune/hostinfo"
)

// ImportedHost stands for the fingerprint of the unknown machine on which
// imported measurements were made.
const ImportedHost = "imported"

func saveHost(tx *sqlx.Tx, h hostinfo.Host) (id int64, err error) {
	if h.Fingerprint == "" {
		return 0, errors.New("the host has no fingerprint")
	}
	err = tx.Get(&id, `INSERT INTO host (fingerprint, arch, cpu, physical_cores, logical_cores, efficiency_cores,
			l1, l2, l3, cache_line, vector, numa_nodes) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET fingerprint = fingerprint RETURNING id`,
		h.Fingerprint, h.Arch, h.CPU, h.PhysicalCores, h.LogicalCores, h.EfficiencyCores,
		h.L1, h.L2, h.L3, h.CacheLine, strings.Join(h.Vector, " "), h.NUMANodes)
	return id, err
}

// Hosts lists the hosts by fingerprint, each with the environment of its
// latest run. It leaves out [ImportedHost].
func (d *DB) Hosts() ([]hostinfo.Host, error) {
	return transact(d, func(tx *sqlx.Tx) ([]hostinfo.Host, error) {
		return readHosts(tx, "fingerprint != ?", ImportedHost)
	})
}

func readHosts(tx *sqlx.Tx, condition, fingerprint string) ([]hostinfo.Host, error) {
	var (
		hosts               []hostinfo.Host
		h                   hostinfo.Host
		vector, environment string
	)
	err := each(tx, `SELECT fingerprint, arch, cpu, physical_cores, logical_cores, efficiency_cores,
			l1, l2, l3, cache_line, vector, numa_nodes,
			coalesce((SELECT environment FROM run WHERE host_id = host.id ORDER BY started DESC, uid DESC LIMIT 1), '{}')
		FROM host WHERE `+condition+` ORDER BY fingerprint`, []any{fingerprint},
		[]any{&h.Fingerprint, &h.Arch, &h.CPU, &h.PhysicalCores, &h.LogicalCores, &h.EfficiencyCores,
			&h.L1, &h.L2, &h.L3, &h.CacheLine, &vector, &h.NUMANodes, &environment},
		func() error {
			host := h
			if vector != "" {
				host.Vector = strings.Fields(vector)
			}
			err := json.Unmarshal([]byte(environment), &host.Environment)
			hosts = append(hosts, host)
			return err
		})
	return hosts, err
}
