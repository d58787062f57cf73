-- Plans a merge of all the partitions, in the order of an index.
--# setup: indexed
--# protocol: simple
SELECT b FROM t ORDER BY b LIMIT 1;
