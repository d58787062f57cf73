-- Inserts 100 rows into a plain table that has a foreign key and a trigger.
--# setup: constraints
--# plain: yes
BEGIN;
INSERT INTO plain SELECT n, 0 FROM generate_series(1, 100) AS n;
ROLLBACK;
