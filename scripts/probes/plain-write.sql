-- Plans and runs the insert, the update and the delete of one row of a plain table.
--# setup: indexed
--# plain: yes
--# protocol: simple
\set a 2 * random(0, 49999)
BEGIN;
INSERT INTO plain VALUES (:a + 1, :a, 0);
UPDATE plain SET c = 1 WHERE a = :a;
DELETE FROM plain WHERE a = :a;
ROLLBACK;
