-- Copies 500 rows into partitions with triggers, which takes them one at a time.
--# setup: constraints
BEGIN;
COPY watched FROM STDIN (FORMAT csv);
\rows 500
\set id :row * :parts / 5
:id,1
\.
ROLLBACK;
