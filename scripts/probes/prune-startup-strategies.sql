-- Prunes lists and hashes when the executor starts, by several parameters each.
--# setup: strategies
--# since: 12
--# set: plan_cache_mode=force_generic_plan
\set a random(0, 2 * :parts - 1)
SELECT count(*) FROM by_list WHERE a IN (:a, :a + 2)
UNION ALL SELECT count(*) FROM by_hash WHERE a IN (:a, :a + 2);
