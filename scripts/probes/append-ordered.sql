-- Plans a read in the order of the ranges, forwards and backwards, which needs no merge.
--# setup: indexed
--# protocol: simple
(SELECT a FROM t ORDER BY a LIMIT 5) UNION ALL (SELECT a FROM t ORDER BY a DESC LIMIT 5);
