-- Plans joins of a few ranges and lists, in which default and NULL partitions must find their match.
--# setup: joins
--# since: 13
--# set: enable_partitionwise_join=on
--# protocol: simple
SELECT ARRAY(SELECT a FROM range_full JOIN range_no_first USING (a)
    UNION ALL SELECT a FROM range_no_last LEFT JOIN range_full USING (a)
    UNION ALL SELECT a FROM range_full FULL JOIN range_no_last USING (a)
    UNION ALL SELECT a FROM range_no_first JOIN range_no_last USING (a)
    UNION ALL SELECT a FROM list_no_first FULL JOIN list_full USING (a)
    UNION ALL SELECT a FROM list_full FULL JOIN list_other_null USING (a)
    UNION ALL SELECT a FROM list_only_null FULL JOIN list_no_null USING (a)
    UNION ALL SELECT a FROM list_no_null FULL JOIN list_only_null USING (a)
    UNION ALL SELECT a FROM list_no_null JOIN list_no_first USING (a));
