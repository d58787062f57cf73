-- Adds, validates, renames and drops constraints in every partition, and changes their owner.
--# setup: strategies
--# parts: 4 100
BEGIN;
ALTER TABLE by_hash ADD CONSTRAINT c CHECK (b >= 0) NOT VALID, ALTER b SET NOT NULL;
ALTER TABLE by_hash VALIDATE CONSTRAINT c;
ALTER TABLE by_hash RENAME CONSTRAINT c TO d;
ALTER TABLE by_hash DROP CONSTRAINT d, ALTER b DROP NOT NULL, OWNER TO pg_monitor;
ROLLBACK;
