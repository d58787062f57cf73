-- Plans DISTINCT, a window function, a semijoin and a UNION over all the partitions.
--# setup: indexed
--# protocol: simple
SELECT (
    SELECT DISTINCT b FROM t WHERE a IN (SELECT a FROM picks)
    UNION SELECT rank() OVER (PARTITION BY a ORDER BY b) FROM t LIMIT 0);
