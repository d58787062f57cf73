-- Deletes 10 rows of a partitioned table, which cascades to another.
--# setup: constraints
--# since: 12
BEGIN;
DELETE FROM orders WHERE id < 100;
ROLLBACK;
