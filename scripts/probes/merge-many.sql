-- Merges 400 rows across the partitions, with updates, deletes and inserts.
--# setup: indexed
--# since: 15
--# set: enable_hashjoin=off enable_mergejoin=off
BEGIN;
MERGE INTO t USING (SELECT a FROM picks UNION ALL SELECT a + 1 FROM picks) AS s ON t.a = s.a
    WHEN MATCHED AND s.a % 1000 = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET c = 1
    WHEN NOT MATCHED THEN INSERT VALUES (s.a, s.a, 0);
ROLLBACK;
