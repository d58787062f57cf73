-- Prunes a merge when the executor starts, and again for each of 200 outer rows.
--# setup: indexed
--# since: 12
--# set: plan_cache_mode=force_generic_plan enable_sort=off
\set most 50000
SELECT sum(b) FROM picks p,
    LATERAL (SELECT b FROM t WHERE a + 0 >= 0 AND a >= p.a AND a < p.a + 1000 AND a < :most ORDER BY b LIMIT 1) AS first;
