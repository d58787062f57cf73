-- Updates one row from two clients, so that each rechecks it after waiting for the other.
--# setup: indexed
--# since: 12
--# set: plan_cache_mode=force_generic_plan
--# clients: 2
\set a 0
BEGIN;
UPDATE t SET c = 0 WHERE a = :a;
COMMIT;
