-- Analyses a table and each of its partitions.
--# setup: strategies
--# parts: 4 100
BEGIN;
ANALYZE by_hash;
ROLLBACK;
