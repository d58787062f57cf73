-- Inserts 400 rows and skips the half that conflict.
--# setup: indexed
BEGIN;
INSERT INTO t SELECT a + n, a, 0 FROM picks, (VALUES (0), (1)) AS v (n) ON CONFLICT DO NOTHING;
ROLLBACK;
