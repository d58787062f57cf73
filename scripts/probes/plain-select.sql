-- Plans and runs the read of one row of a plain table.
--# setup: indexed
--# plain: yes
--# protocol: simple
\set a 2 * random(0, 49999)
SELECT c FROM plain WHERE a = :a;
