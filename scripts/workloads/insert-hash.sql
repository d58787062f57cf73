-- Inserts one of 1000 keys, so at most 1000 partitions ever get a row.
--# table: hashp
--# key: a
--# rows: required
--# count: SELECT count(*) FROM hashp
\set a random(1, 1000)
INSERT INTO hashp VALUES (:a);
