-- Attaches a table whose indexes match its parent's.
--# setup: indexed
BEGIN;
ALTER TABLE t ATTACH PARTITION spare_0 FOR VALUES FROM (100000) TO (100001);
ROLLBACK;
