-- Plans a partitionwise aggregate whose groups span the partitions.
--# setup: strategies
--# set: enable_partitionwise_aggregate=on
--# protocol: simple
SELECT b, avg(a) FROM by_hash GROUP BY b;
