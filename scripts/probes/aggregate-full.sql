-- Plans a partitionwise aggregate that groups by the partition key.
--# setup: strategies
--# set: enable_partitionwise_aggregate=on
--# protocol: simple
SELECT a, sum(b) FROM by_range GROUP BY a HAVING sum(a) = 1;
