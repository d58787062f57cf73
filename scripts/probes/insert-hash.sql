-- Inserts 2000 rows into all the hash partitions.
--# setup: strategies
BEGIN;
INSERT INTO by_hash SELECT * FROM scattered;
ROLLBACK;
