-- Plans a read of all the partitions under a row security policy, and writes under it.
--# setup: constraints
--# protocol: simple
BEGIN;
SET LOCAL ROLE pg_monitor;
SELECT count(*) FROM orders WHERE id % 2 = 0;
INSERT INTO orders VALUES (1, 0);
ROLLBACK;
