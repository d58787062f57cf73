-- Moves 500 rows to another partition, and returns them.
--# setup: indexed
BEGIN;
UPDATE t SET a = a + 50001 WHERE a < 1000 RETURNING a;
ROLLBACK;
