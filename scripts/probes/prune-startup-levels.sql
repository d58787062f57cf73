-- Prunes one level when the executor starts, and the other while it runs.
--# setup: keys
--# since: 12
--# set: plan_cache_mode=force_generic_plan
\set a random(0, :parts / 2 - 1)
SELECT count(*) FROM levels WHERE a = :a AND b = (SELECT 5);
