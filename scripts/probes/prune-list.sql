-- Prunes lists when planning, with each operator.
--# setup: strategies
--# protocol: simple
\set a random(0, 2 * :parts - 1)
SELECT count(*) FROM by_list
WHERE a = :a OR a > :a AND a <= :a + 2 OR a >= :a - 2 AND a < :a OR a IS NULL OR a = -5;
