-- Inserts 2000 rows into all the range partitions, in no order.
--# setup: strategies
BEGIN;
INSERT INTO by_range SELECT * FROM scattered;
ROLLBACK;
