-- Defers and drops a foreign key between partitioned tables.
--# setup: constraints
--# since: 12
--# parts: 4 100
BEGIN;
ALTER TABLE items ALTER CONSTRAINT of_order DEFERRABLE;
ALTER TABLE items DROP CONSTRAINT of_order;
ROLLBACK;
