-- Prunes hash partitions when planning.
--# setup: strategies
--# protocol: simple
\set a random(0, 10 * :parts - 1)
SELECT count(*) FROM by_hash WHERE a = :a OR a IS NULL;
