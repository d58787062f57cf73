-- Inserts 100 rows that refer to a partitioned table.
--# setup: constraints
--# since: 12
BEGIN;
INSERT INTO items SELECT id, 1 FROM picks;
ROLLBACK;
