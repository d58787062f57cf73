-- Inserts straight into a partition of each strategy, which checks its bounds for each row.
--# setup: strategies
BEGIN;
INSERT INTO by_range_0 SELECT a % 10, b FROM scattered;
INSERT INTO by_list_0 SELECT a % 2, b FROM scattered;
UPDATE by_hash_0 SET a = a;
ROLLBACK;
