-- Inserts 100 rows across partitions that have row triggers and a transition table.
--# setup: constraints
BEGIN;
INSERT INTO watched SELECT id + 1, 1 FROM picks;
ROLLBACK;
