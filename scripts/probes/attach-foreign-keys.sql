-- Attaches partitions at both ends of a foreign key, and one that gets triggers.
--# setup: constraints
--# since: 12
BEGIN;
ALTER TABLE orders ATTACH PARTITION spare_orders FOR VALUES FROM (-100) TO (0);
ALTER TABLE items ATTACH PARTITION spare_items FOR VALUES FROM (-100) TO (0);
ALTER TABLE watched ATTACH PARTITION spare_watched FOR VALUES FROM (-100) TO (0);
ROLLBACK;
