-- Deletes every row of the hash partitions, and returns them.
--# setup: strategies
BEGIN;
DELETE FROM by_hash RETURNING b;
ROLLBACK;
