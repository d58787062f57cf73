-- Plans a partitionwise outer join of lists whose values differ.
--# setup: joins
--# since: 13
--# set: enable_partitionwise_join=on
--# protocol: simple
SELECT count(*) FROM lists LEFT JOIN other_lists USING (a);
