-- Inserts 20000 sorted rows into one range partition, which routing remembers from row to row.
--# setup: strategies
BEGIN;
TRUNCATE by_range_0;
INSERT INTO by_range SELECT * FROM sorted;
ROLLBACK;
