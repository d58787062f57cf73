-- Lists a tree of partitions with their ancestors, bounds and constraints, as psql does.
--# setup: keys
--# since: 12
SELECT count(pg_partition_root(relid)), count(pg_get_partition_constraintdef(relid)),
       count(pg_get_partkeydef(relid)), count(pg_get_expr(relpartbound, oid)),
       sum((SELECT count(*) FROM pg_partition_ancestors(relid)))
FROM pg_partition_tree('levels') JOIN pg_class ON oid = relid;
