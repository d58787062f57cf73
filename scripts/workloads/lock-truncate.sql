-- As truncate.sql, but locks the parent first, which keeps every INSERT out until the commit.
--# table: deadlock
\if random(1, 10) > 1
INSERT INTO deadlock VALUES (2), (1);
\else
BEGIN;
LOCK TABLE deadlock;
TRUNCATE deadlock_1;
TRUNCATE deadlock_2;
COMMIT;
\endif
