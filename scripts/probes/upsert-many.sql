-- Upserts 200 rows that all exist, across the partitions.
--# setup: indexed
BEGIN;
INSERT INTO t SELECT a, 0, 1 FROM picks ON CONFLICT (a) DO UPDATE SET c = excluded.c WHERE t.c >= 0;
ROLLBACK;
