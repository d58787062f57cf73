-- Creates an index on the parent alone, and attaches one partition's index to it.
--# setup: indexed
BEGIN;
CREATE INDEX ON ONLY t (c);
CREATE INDEX new ON t_0 (c);
ALTER INDEX t_c_idx ATTACH PARTITION new;
ROLLBACK;
