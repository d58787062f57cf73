-- Prunes ranges when planning, with each operator.
--# setup: strategies
--# protocol: simple
\set a random(0, 10 * :parts - 1)
SELECT count(*) FROM by_range
WHERE a = :a OR a > :a AND a <= :a + 10 OR a >= :a - 10 AND a < :a OR a < -5 OR a > 10 * :parts;
