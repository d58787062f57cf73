-- Truncates every partition.
--# setup: strategies
--# parts: 4 100
BEGIN;
TRUNCATE by_hash;
ROLLBACK;
