-- Creates a range and a list partition, each beside a default partition.
--# setup: strategies
BEGIN;
CREATE TABLE new_range PARTITION OF by_range FOR VALUES FROM (MINVALUE) TO (-10);
CREATE TABLE new_list PARTITION OF by_list FOR VALUES IN (-2, -3, -4);
ROLLBACK;
