-- Routes 2000 rows through two levels, each with another order of columns.
--# setup: keys
BEGIN;
INSERT INTO levels SELECT a, (c + 20) * (b % 2 * 2 - 1), c FROM scattered;
ROLLBACK;
