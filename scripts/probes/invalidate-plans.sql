-- Changes one partition from two clients, so that each must make its generic plan again.
--# setup: indexed
--# since: 12
--# set: plan_cache_mode=force_generic_plan
--# clients: 2
\set a 2 * random(0, 49999)
ALTER TABLE t_0 ALTER c SET STATISTICS -1;
SELECT c FROM t WHERE a = :a;
