-- Plans and runs the upsert of one row that exists.
--# setup: indexed
--# protocol: simple
\set a 2 * random(0, 49999)
INSERT INTO t VALUES (:a, 0, 0) ON CONFLICT (a) DO UPDATE SET c = excluded.c;
