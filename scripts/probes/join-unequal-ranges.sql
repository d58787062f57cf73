-- Plans a three-way partitionwise join of ranges whose bounds differ.
--# setup: joins
--# since: 13
--# set: enable_partitionwise_join=on
--# protocol: simple
SELECT count(*) FROM ranges JOIN other_ranges USING (a) JOIN ranges third USING (a);
