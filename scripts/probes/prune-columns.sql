-- Prunes ranges and hashes of two columns when planning, by both and by the first alone.
--# setup: keys
--# protocol: simple
\set a random(0, :parts / 2 - 1)
SELECT count(*) FROM by_columns WHERE a = :a AND b = 5 OR a = :a AND b >= 10 AND b < 15 OR a = :a
    OR a > :a AND a <= :a + 1 OR a >= :a AND a <= :a + 1 AND b <= 3
UNION ALL SELECT count(*) FROM by_hashes WHERE a = :a AND b = 5 OR a = :a AND b IS NULL;
