-- Scans all the partitions with a parallel append.
--# setup: strategies
--# set: parallel_setup_cost=0 parallel_tuple_cost=0 min_parallel_table_scan_size=0
--# parts: 4 100
SELECT count(*) FROM by_range;
