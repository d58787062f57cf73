-- Inserts 200 rows through a view that checks them, and returns them.
--# setup: indexed
BEGIN;
INSERT INTO checked SELECT a + 1, a, 0 FROM picks RETURNING *;
ROLLBACK;
