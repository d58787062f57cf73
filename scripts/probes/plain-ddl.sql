-- Creates, indexes, alters, analyses and drops a plain table.
--# setup: strategies
--# plain: yes
BEGIN;
CREATE TABLE new (a int, b int);
CREATE INDEX ON new (a);
ALTER TABLE new ADD c int;
ANALYZE new;
DROP TABLE new;
ROLLBACK;
