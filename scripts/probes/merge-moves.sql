-- Merges into partitions with other orders of columns, and moves rows between them.
--# setup: keys
--# since: 15
BEGIN;
MERGE INTO levels t USING picks s ON t.a = s.a AND t.b = s.b AND t.b < 10
    WHEN MATCHED AND s.b = 1 AND s.a = 0 THEN DO NOTHING WHEN MATCHED THEN UPDATE SET b = t.b + 100
    WHEN NOT MATCHED THEN INSERT VALUES (s.a, s.b + 200, 0);
ROLLBACK;
