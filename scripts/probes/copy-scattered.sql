-- Copies 2000 rows into all the range partitions, so that their buffers are flushed often.
--# setup: strategies
BEGIN;
COPY by_range FROM STDIN (FORMAT csv);
\rows 2000
\set a :row * 7919 % (10 * :parts - 10)
:a,:row
\.
ROLLBACK;
