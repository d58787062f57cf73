-- Reads one row by its key, and leaves the server to choose a generic or a custom plan.
--# setup: indexed
\set a 2 * random(0, 49999)
SELECT c FROM t WHERE a = :a;
