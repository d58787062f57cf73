-- Inserts 2000 rows each into a default partition and a partition for NULL.
--# setup: strategies
BEGIN;
INSERT INTO by_range SELECT nullif(-a, 0), b FROM scattered;
INSERT INTO by_list SELECT NULL, b FROM scattered;
ROLLBACK;
