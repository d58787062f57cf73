-- Drops a range partition from beside a default partition.
--# setup: strategies
BEGIN;
DROP TABLE by_range_1;
ROLLBACK;
