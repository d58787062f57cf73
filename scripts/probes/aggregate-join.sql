-- Plans a parallel partitionwise aggregate over a partitionwise join of two levels.
--# setup: keys
--# set: enable_partitionwise_aggregate=on enable_partitionwise_join=on parallel_setup_cost=0 parallel_tuple_cost=0 min_parallel_table_scan_size=0
--# protocol: simple
--# parts: 4 100
SELECT (
    SELECT sum(t2.c) FROM levels t1 JOIN levels t2 USING (a, b) GROUP BY a LIMIT 0);
