-- Reads one row by its key from two clients, whose plans may contend for the lock table.
--# setup: indexed
--# clients: 2
\set a 2 * random(0, 49999)
SELECT c FROM t WHERE a = :a;
