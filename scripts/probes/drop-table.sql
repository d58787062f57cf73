-- Drops a table with all its partitions and their indexes.
--# setup: indexed
--# parts: 4 100
BEGIN;
DROP TABLE t CASCADE;
ROLLBACK;
