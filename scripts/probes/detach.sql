-- Detaches a partition that has indexes.
--# setup: indexed
BEGIN;
ALTER TABLE t DETACH PARTITION t_0;
ROLLBACK;
