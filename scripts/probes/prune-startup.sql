-- Reads one row with a generic plan, which is pruned when the executor starts.
--# setup: indexed
--# since: 12
--# set: plan_cache_mode=force_generic_plan
\set a 2 * random(0, 49999)
SELECT c FROM t WHERE a = :a;
