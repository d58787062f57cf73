-- Mostly an INSERT that reaches two partitions, higher first. One time in ten, a transaction that
-- truncates them, lower first. They deadlock if INSERT locks a partition only on reaching it.
--# table: deadlock
\if random(1, 10) > 1
INSERT INTO deadlock VALUES (2), (1);
\else
BEGIN;
TRUNCATE deadlock_1;
TRUNCATE deadlock_2;
COMMIT;
\endif
