-- Plans an index scan of every partition.
--# setup: indexed
--# protocol: simple
\set b 2 * random(0, 49999)
SELECT c FROM t WHERE b = :b;
