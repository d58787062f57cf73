-- Plans and runs the update of one row.
--# setup: indexed
--# protocol: simple
\set a 2 * random(0, 49999)
UPDATE t SET c = 0 WHERE a = :a;
