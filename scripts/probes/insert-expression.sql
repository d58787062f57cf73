-- Routes 2000 rows by an expression that gives text.
--# setup: keys
BEGIN;
INSERT INTO by_expression SELECT name, c FROM scattered;
ROLLBACK;
