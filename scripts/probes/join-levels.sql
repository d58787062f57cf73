-- Plans a partitionwise join through two levels with other orders of columns.
--# setup: keys
--# set: enable_partitionwise_join=on
--# protocol: simple
SELECT (
    SELECT count(t1) FROM levels t1 JOIN levels t2 USING (a, b)
    UNION ALL SELECT count(*) FROM levels t1 LEFT JOIN levels t2 USING (a, b) LIMIT 0);
