-- Attaches a list beside a default partition, and then detaches and attaches the default itself.
--# setup: strategies
BEGIN;
ALTER TABLE by_list ATTACH PARTITION spare FOR VALUES IN (-2, -3);
ALTER TABLE by_list DETACH PARTITION by_list_default;
ALTER TABLE by_list ATTACH PARTITION by_list_default DEFAULT;
ROLLBACK;
