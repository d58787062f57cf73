-- Upserts into partitions with other orders of columns, and returns the rows.
--# setup: keys
BEGIN;
INSERT INTO levels SELECT a, b, 1 FROM picks
    ON CONFLICT (a, b) DO UPDATE SET c = excluded.c WHERE levels.c >= 0 RETURNING *;
ROLLBACK;
