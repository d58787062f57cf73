-- Reads one row of a plain table, with a cached plan.
--# setup: indexed
--# plain: yes
\set a 2 * random(0, 49999)
SELECT c FROM plain WHERE a = :a;
