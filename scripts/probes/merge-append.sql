-- Merges 5000 rows from all the partitions, in the order of an index.
--# setup: indexed
SELECT sum(b) FROM (SELECT b FROM t ORDER BY b LIMIT 5000) AS first;
