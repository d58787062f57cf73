-- Plans and runs a MERGE that updates one row.
--# setup: indexed
--# since: 15
--# protocol: simple
\set a 2 * random(0, 49999)
MERGE INTO t USING (SELECT :a AS a) AS s ON t.a = :a
    WHEN MATCHED THEN UPDATE SET c = 0 WHEN NOT MATCHED THEN INSERT VALUES (s.a, 0, 0);
