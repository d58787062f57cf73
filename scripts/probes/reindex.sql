-- Rebuilds the index of every partition.
--# setup: constraints
--# since: 14
--# parts: 4 100
REINDEX TABLE items;
