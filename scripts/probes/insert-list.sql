-- Inserts 2000 rows into all the list partitions in no order, and then 2000 with one key.
--# setup: strategies
BEGIN;
INSERT INTO by_list SELECT a / 5, b FROM scattered;
INSERT INTO by_list SELECT 1, b FROM scattered;
ROLLBACK;
