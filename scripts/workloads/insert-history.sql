-- Inserts one row of history.
--# table: history
--# key: aid
--# rows: required
--# count: SELECT count(*) FROM history
\set aid random(1, 1000)
\set delta random(-5000, 5000)
INSERT INTO history VALUES (:aid, :delta, CURRENT_TIMESTAMP);
