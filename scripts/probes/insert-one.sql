-- Inserts one row, so that setting up its routing is most of the work.
--# setup: strategies
\set a random(0, 10 * :parts - 11)
\startpipeline
BEGIN;
INSERT INTO by_range VALUES (:a, 0);
ROLLBACK;
\endpipeline
