-- Moves rows between partitions with other orders of columns.
--# setup: keys
BEGIN;
UPDATE levels SET b = b + 100 WHERE b < 2 RETURNING *;
ROLLBACK;
