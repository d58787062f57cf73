-- Inserts 100 rows across partitions that refer to a plain table, and changes what 10 refer to.
--# setup: constraints
BEGIN;
INSERT INTO orders SELECT id + 1, 0 FROM picks;
UPDATE orders SET customer = 9 - customer WHERE id IN (0, 10, 20, 30, 40, 50, 60, 70, 80, 90);
ROLLBACK;
