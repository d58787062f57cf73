-- Inserts 20000 rows into a plain table.
--# setup: strategies
--# plain: yes
BEGIN;
TRUNCATE plain;
INSERT INTO plain SELECT * FROM sorted;
ROLLBACK;
