-- Runs a parallel append twice, in workers that prune as they go.
--# setup: strategies
--# set: parallel_setup_cost=0 parallel_tuple_cost=0 min_parallel_table_scan_size=0 parallel_leader_participation=off enable_material=off
--# parts: 4 100
SELECT n FROM (SELECT count(*) FROM by_range WHERE a >= (SELECT 5 * :parts)) AS s (n)
    RIGHT JOIN (VALUES (1), (2)) AS twice ON true;
