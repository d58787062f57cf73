-- Plans a partitionwise nested loop, whose inner paths take a parameter from each partition.
--# setup: indexed
--# set: enable_partitionwise_join=on enable_hashjoin=off enable_mergejoin=off
--# protocol: simple
SELECT (
    SELECT count(*) FROM t t1 JOIN t t2 USING (a) WHERE t1.b = 0 LIMIT 0);
