-- Reads one row as the first statement of a connection, which loads all the bounds.
--# setup: indexed
--# connect: each
--# protocol: simple
\set a 2 * random(0, 49999)
SELECT c FROM t WHERE a = :a;
