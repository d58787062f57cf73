-- Detaches partitions at both ends of a foreign key, and one that has triggers.
--# setup: constraints
--# since: 12
--# parts: 4 100
BEGIN;
DELETE FROM items_0;
ALTER TABLE orders DETACH PARTITION orders_0;
ALTER TABLE items DETACH PARTITION items_1;
ALTER TABLE watched DETACH PARTITION watched_0;
ROLLBACK;
