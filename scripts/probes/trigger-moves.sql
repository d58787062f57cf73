-- Moves 10 rows between partitions that have row triggers and transition tables.
--# setup: constraints
BEGIN;
UPDATE watched SET id = id + 100 WHERE id < 100;
ROLLBACK;
