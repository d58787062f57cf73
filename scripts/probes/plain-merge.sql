-- Merges 200 rows into a plain table.
--# setup: indexed
--# since: 15
--# plain: yes
BEGIN;
MERGE INTO plain t USING picks s ON t.a = s.a WHEN MATCHED THEN UPDATE SET c = 1;
ROLLBACK;
