-- Adds, changes, renames and drops a column in every partition.
--# setup: strategies
--# parts: 4 100
BEGIN;
ALTER TABLE by_hash ADD c varchar(5);
ALTER TABLE by_hash ALTER c TYPE varchar(9), ALTER c SET DEFAULT '';
ALTER TABLE by_hash RENAME c TO d;
ALTER TABLE by_hash DROP d;
ROLLBACK;
