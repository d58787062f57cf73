-- An empty history with one aid in each partition, from 1. Fewer than 1000 partitions share out
-- the 1000 keys that the workload draws.
\if :partitioned
--# bounds: disjoint
--# keys: SELECT n * greatest(1000, :parts) / :parts + 1 FROM generate_series(0, least(1000, :parts) - 1) AS n
CREATE TABLE history (aid int, delta int, mtime timestamp) PARTITION BY RANGE (aid);
SELECT format('CREATE %s TABLE history_%s PARTITION OF history FOR VALUES FROM (%s) TO (%s)',
              :'unlogged', n + 1, n * keys / :parts + 1, (n + 1) * keys / :parts + 1)
FROM generate_series(0, :parts - 1::bigint) AS n, greatest(1000, :parts) AS keys \gexec
\else
CREATE :unlogged TABLE history (aid int, delta int, mtime timestamp);
\endif
