-- Creates a partition, which gets its parent's indexes.
--# setup: indexed
BEGIN;
CREATE TABLE new PARTITION OF t FOR VALUES FROM (100000) TO (MAXVALUE);
ROLLBACK;
