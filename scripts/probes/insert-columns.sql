-- Routes 2000 rows by two columns: into ranges, into a partitioned default, and into hashes.
--# setup: keys
BEGIN;
INSERT INTO by_columns SELECT CASE WHEN c % 2 = 0 THEN a ELSE -1 - a END, b, c % 3 FROM scattered;
INSERT INTO by_hashes SELECT a, b, c FROM scattered;
ROLLBACK;
