-- Upserts 200 rows of a plain table that all exist.
--# setup: indexed
--# plain: yes
BEGIN;
INSERT INTO plain SELECT a, 0, 1 FROM picks ON CONFLICT (a) DO UPDATE SET c = excluded.c;
ROLLBACK;
