-- Fills the standard table: one row for each id from 1 to :rows.
-- OFFSET 0 hides the indexes, whose orderings take quadratic time to plan.
--# keys: SELECT min(id) FROM (SELECT tableoid, id FROM bench OFFSET 0) AS b GROUP BY tableoid ORDER BY 1
INSERT INTO bench SELECT id, 0 FROM generate_series(1, :rows) AS id;

-- Not unique, since the insert workload draws ids that are already there.
CREATE INDEX ON bench (id);
