-- Moves 10 rows that others refer to, which cascades and moves those too.
--# setup: constraints
--# since: 15
BEGIN;
UPDATE orders SET id = id + 101 WHERE id < 100;
ROLLBACK;
