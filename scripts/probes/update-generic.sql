-- Updates one row with a generic plan, which has every partition as a target.
--# setup: indexed
--# since: 12
--# set: plan_cache_mode=force_generic_plan
\set a 2 * random(0, 49999)
UPDATE t SET c = 0 WHERE a = :a RETURNING b;
