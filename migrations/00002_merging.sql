-- +goose Up

-- Wherever two copies of a database can differ about a row, a stamp says which
-- is the later, so that merging gives one result in any order. Stamps are Unix
-- nanoseconds, and never fall when the clock is set back.
ALTER TABLE problem ADD COLUMN defined INTEGER NOT NULL DEFAULT 0;
UPDATE problem SET defined = coalesce((SELECT max(started) FROM run WHERE problem_id = problem.id), 0);

-- The first and the last definition of its problem that had the field.
ALTER TABLE field ADD COLUMN added INTEGER NOT NULL DEFAULT 0;
ALTER TABLE field ADD COLUMN defined INTEGER NOT NULL DEFAULT 0;
UPDATE field SET defined = (SELECT defined FROM problem WHERE id = problem_id);

-- When the landmark was last listed, or dropped.
ALTER TABLE landmark ADD COLUMN changed INTEGER NOT NULL DEFAULT 0;
UPDATE landmark SET changed = (SELECT max(other.started) FROM run own JOIN run other USING (problem_id, host_id) WHERE own.id = run_id);

-- Counts up each time the reading is replaced.
ALTER TABLE reading ADD COLUMN retaken INTEGER NOT NULL DEFAULT 0;

-- Hosts learn apart, so one may train on an input on which another validates.
ALTER TABLE host_input ADD COLUMN role INTEGER NOT NULL DEFAULT 0 CHECK (role IN (0, 1)); -- training, validation
ALTER TABLE host_input ADD COLUMN fold INTEGER NOT NULL DEFAULT 0 CHECK (fold >= 0); -- 0 for none
UPDATE host_input SET (role, fold) = (SELECT role, fold FROM input WHERE id = input_id);
ALTER TABLE input DROP COLUMN role;
ALTER TABLE input DROP COLUMN fold;
