-- Excludes a partition by its constraint, as a query that names it does.
--# setup: strategies
--# set: enable_partition_pruning=off constraint_exclusion=on
--# protocol: simple
SELECT ARRAY(
    SELECT b FROM by_range_default WHERE a = 1 UNION ALL SELECT b FROM by_list_default WHERE a = 1);
