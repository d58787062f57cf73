-- Routes 200 rows to a foreign partition.
--# setup: foreign
--# since: 14
BEGIN;
INSERT INTO t SELECT 10, n FROM generate_series(1, 200) AS n;
ROLLBACK;
