-- Inserts one row, into any partition.
--# key: id
--# rows: required
--# count: SELECT count(*) - :rows FROM bench
\set id random(1, :rows)
INSERT INTO bench VALUES (:id, 0);
