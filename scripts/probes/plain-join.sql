-- Plans a three-way join of a plain table, with groups and an order.
--# setup: indexed
--# set: enable_partitionwise_join=on enable_partitionwise_aggregate=on
--# plain: yes
--# protocol: simple
SELECT (
    SELECT count(*) FROM plain t1 JOIN plain t2 USING (a) LEFT JOIN plain t3 USING (a)
    GROUP BY t1.c ORDER BY t1.c LIMIT 0);
