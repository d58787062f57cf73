-- Plans a join of all the partitions to themselves, without partitionwise joins.
--# setup: indexed
--# protocol: simple
SELECT (
    SELECT count(*) FROM t t1 JOIN t t2 ON t1.a = t2.b JOIN picks p ON p.a = t1.a LIMIT 0);
