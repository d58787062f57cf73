-- Plans and runs SELECT FOR UPDATE over all the partitions.
--# setup: indexed
--# protocol: simple
SELECT a FROM t WHERE b = 0 FOR UPDATE;
