-- Plans partitionwise full and anti joins, with some partitions pruned.
--# setup: strategies
--# set: enable_partitionwise_join=on
--# protocol: simple
SELECT (
    SELECT count(one) FROM by_list t1 FULL JOIN (SELECT *, 1 AS one FROM by_list WHERE a > 1) t2 USING (a)
    UNION ALL SELECT count(*) FROM by_range t1
        WHERE a > 10 AND NOT EXISTS (SELECT FROM by_range WHERE a = t1.a AND a < 30) LIMIT 0);
