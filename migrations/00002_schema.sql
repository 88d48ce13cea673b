-- +goose Up

-- Wherever two copies of a database can differ about a row, a stamp says which
-- is the later, so that merging gives one result in any order. Stamps are Unix
-- nanoseconds, and never fall when the clock is set back.

-- A kind of machine. What may change between runs is in run.environment.
CREATE TABLE host (
    id               INTEGER PRIMARY KEY,
    fingerprint      TEXT NOT NULL UNIQUE,
    arch             TEXT NOT NULL,
    cpu              TEXT NOT NULL,
    physical_cores   INTEGER NOT NULL,
    logical_cores    INTEGER NOT NULL,
    efficiency_cores INTEGER NOT NULL,
    l1               INTEGER NOT NULL,
    l2               INTEGER NOT NULL,
    l3               INTEGER NOT NULL,
    cache_line       INTEGER NOT NULL,
    vector           TEXT NOT NULL,
    numa_nodes       INTEGER NOT NULL
) STRICT;

CREATE TABLE problem (
    id         INTEGER PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE,
    imported   INTEGER NOT NULL,
    time_limit REAL NOT NULL, -- of imported runs; 0 for none
    defined    INTEGER NOT NULL DEFAULT 0 -- a stamp
) STRICT;

-- Every fitness and accuracy that a problem has had.
CREATE TABLE metric (
    id           INTEGER PRIMARY KEY,
    problem_id   INTEGER NOT NULL REFERENCES problem ON DELETE CASCADE,
    role         TEXT NOT NULL CHECK (role IN ('fitness', 'accuracy')),
    name         TEXT NOT NULL,
    unit         TEXT NOT NULL,
    in_use       INTEGER NOT NULL,
    maximise     INTEGER NOT NULL,
    threshold    REAL NOT NULL,
    satisfaction REAL NOT NULL,
    UNIQUE (problem_id, role, name, unit)
) STRICT;

-- Every attribute and parameter that a problem has had. Here and below, a
-- column of type ANY holds a value of a field: an integer, a real, 0 or 1, or
-- the id of an enum_value.
CREATE TABLE field (
    id          INTEGER PRIMARY KEY,
    problem_id  INTEGER NOT NULL REFERENCES problem ON DELETE CASCADE,
    role        TEXT NOT NULL CHECK (role IN ('attribute', 'parameter')),
    name        TEXT NOT NULL,
    kind        TEXT NOT NULL CHECK (kind IN ('int', 'float', 'bool', 'enum')),
    position    INTEGER, -- NULL once dropped
    least       REAL NOT NULL,
    greatest    REAL NOT NULL,
    logarithmic INTEGER NOT NULL,
    levels      INTEGER NOT NULL DEFAULT 0,
    is_primary  INTEGER NOT NULL DEFAULT 0,
    has_default INTEGER NOT NULL DEFAULT 0,
    first_start ANY, -- the default with which a parameter was added
    last_start  ANY, -- its latest default
    added       INTEGER NOT NULL DEFAULT 0, -- the stamp of the first definition that had it
    defined     INTEGER NOT NULL DEFAULT 0, -- and of the last
    UNIQUE (problem_id, role, name, kind)
) STRICT;

CREATE TABLE enum_value (
    id       INTEGER PRIMARY KEY,
    field_id INTEGER NOT NULL REFERENCES field ON DELETE CASCADE,
    name     TEXT NOT NULL,
    position INTEGER, -- NULL once dropped
    UNIQUE (field_id, name)
) STRICT;

-- A parameter is in effect if, in each of its clauses, the subject has one of the values.
CREATE TABLE condition (
    field_id   INTEGER NOT NULL REFERENCES field ON DELETE CASCADE,
    clause     INTEGER NOT NULL,
    position   INTEGER NOT NULL,
    subject_id INTEGER NOT NULL REFERENCES field ON DELETE CASCADE,
    value      ANY, -- NULL in a clause with no values
    PRIMARY KEY (field_id, clause, position)
) STRICT, WITHOUT ROWID;

-- A piece of work whose cost several attributes share.
CREATE TABLE step (
    id         INTEGER PRIMARY KEY,
    problem_id INTEGER NOT NULL REFERENCES problem ON DELETE CASCADE,
    name       TEXT NOT NULL,
    optional   INTEGER NOT NULL,
    UNIQUE (problem_id, name)
) STRICT;

CREATE TABLE step_need (
    step_id  INTEGER NOT NULL REFERENCES step ON DELETE CASCADE,
    field_id INTEGER NOT NULL REFERENCES field ON DELETE CASCADE,
    PRIMARY KEY (step_id, field_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE configuration (
    id         INTEGER PRIMARY KEY,
    problem_id INTEGER NOT NULL REFERENCES problem ON DELETE CASCADE,
    signature  TEXT NOT NULL, -- its settings by id, which no renaming changes
    UNIQUE (problem_id, signature)
) STRICT;

CREATE TABLE setting (
    configuration_id INTEGER NOT NULL REFERENCES configuration ON DELETE CASCADE,
    field_id         INTEGER NOT NULL REFERENCES field ON DELETE CASCADE,
    value            ANY NOT NULL,
    PRIMARY KEY (configuration_id, field_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE input (
    id         INTEGER PRIMARY KEY,
    problem_id INTEGER NOT NULL REFERENCES problem ON DELETE CASCADE,
    recipe     TEXT NOT NULL,
    size       INTEGER NOT NULL,
    seed       INTEGER NOT NULL, -- the 64 bits of an unsigned number
    column_id  TEXT NOT NULL,
    source     TEXT NOT NULL,
    name       TEXT NOT NULL,
    UNIQUE (problem_id, name, seed, size, recipe, column_id, source)
) STRICT;

-- One stretch of work on one problem and host. The uid is the same in every
-- copy of the database, and runs are ordered by (started, uid).
CREATE TABLE run (
    id          INTEGER PRIMARY KEY,
    uid         TEXT NOT NULL UNIQUE,
    problem_id  INTEGER NOT NULL REFERENCES problem ON DELETE CASCADE,
    host_id     INTEGER NOT NULL REFERENCES host ON DELETE CASCADE,
    fitness_id  INTEGER NOT NULL REFERENCES metric ON DELETE CASCADE,
    accuracy_id INTEGER REFERENCES metric ON DELETE CASCADE,
    started     INTEGER NOT NULL, -- Unix nanoseconds
    environment TEXT NOT NULL CHECK (json_valid(environment)),
    settings    TEXT NOT NULL CHECK (json_valid(settings))
) STRICT;
CREATE INDEX run_in_order ON run (problem_id, host_id, started, uid);

-- The inputs that a host has met, and the run that first brought each. Hosts
-- learn apart, so one may train on an input on which another validates.
CREATE TABLE host_input (
    input_id INTEGER NOT NULL REFERENCES input ON DELETE CASCADE,
    host_id  INTEGER NOT NULL REFERENCES host ON DELETE CASCADE,
    run_id   INTEGER NOT NULL REFERENCES run ON DELETE CASCADE,
    seq      INTEGER NOT NULL,
    role     INTEGER NOT NULL DEFAULT 0 CHECK (role IN (0, 1)), -- training, validation
    fold     INTEGER NOT NULL DEFAULT 0 CHECK (fold >= 0),      -- 0 for none
    PRIMARY KEY (input_id, host_id),
    UNIQUE (run_id, seq)
) STRICT, WITHOUT ROWID;

-- An attribute of an input at one level on one host, from the latest run that took it.
CREATE TABLE reading (
    input_id INTEGER NOT NULL REFERENCES input ON DELETE CASCADE,
    host_id  INTEGER NOT NULL REFERENCES host ON DELETE CASCADE,
    field_id INTEGER NOT NULL REFERENCES field ON DELETE CASCADE,
    level    INTEGER NOT NULL,
    run_id   INTEGER NOT NULL REFERENCES run ON DELETE CASCADE,
    value    ANY, -- NULL if missing
    cost     REAL NOT NULL CHECK (cost >= 0),
    retaken  INTEGER NOT NULL DEFAULT 0, -- counts up each time it is replaced
    PRIMARY KEY (input_id, host_id, field_id, level)
) STRICT, WITHOUT ROWID;

CREATE TABLE step_cost (
    input_id INTEGER NOT NULL REFERENCES input ON DELETE CASCADE,
    host_id  INTEGER NOT NULL REFERENCES host ON DELETE CASCADE,
    step_id  INTEGER NOT NULL REFERENCES step ON DELETE CASCADE,
    cost     REAL NOT NULL CHECK (cost >= 0),
    PRIMARY KEY (input_id, host_id, step_id)
) STRICT, WITHOUT ROWID;

-- Rows are only ever appended. The run's uid and seq identify one anywhere.
CREATE TABLE measurement (
    run_id           INTEGER NOT NULL REFERENCES run ON DELETE CASCADE,
    seq              INTEGER NOT NULL,
    input_id         INTEGER NOT NULL REFERENCES input ON DELETE CASCADE,
    configuration_id INTEGER NOT NULL REFERENCES configuration ON DELETE CASCADE,
    revision         INTEGER NOT NULL,
    status           INTEGER NOT NULL, -- 0 is ok and 1 is cut off; only these have a fitness
    fitness          REAL CHECK ((fitness IS NOT NULL) = (status <= 1)),
    accuracy         REAL,
    message          TEXT,
    PRIMARY KEY (run_id, seq)
) STRICT, WITHOUT ROWID;
CREATE INDEX measurement_of_input ON measurement (input_id);
CREATE INDEX measurement_of_configuration ON measurement (configuration_id);

CREATE TABLE landmark (
    configuration_id INTEGER NOT NULL REFERENCES configuration ON DELETE CASCADE,
    host_id          INTEGER NOT NULL REFERENCES host ON DELETE CASCADE,
    run_id           INTEGER NOT NULL REFERENCES run ON DELETE CASCADE, -- the latest to list it
    position         INTEGER NOT NULL,
    kept             INTEGER NOT NULL,
    changed          INTEGER NOT NULL DEFAULT 0, -- the stamp of when it was last listed, or dropped
    PRIMARY KEY (configuration_id, host_id)
) STRICT, WITHOUT ROWID;
