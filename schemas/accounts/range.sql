-- Accounts and their history, with one aid in each partition, from 1. The workload draws aid from
-- 1 to 100, so it uses the same 100 partitions at every count, and the rest are only in the way.
-- Fewer than 100 partitions share out those keys.
--# keys: SELECT min(aid) FROM accounts WHERE aid <= 100 GROUP BY tableoid ORDER BY 1
\if :partitioned
--# bounds: disjoint
CREATE TABLE accounts (aid int, abalance int) PARTITION BY RANGE (aid);
CREATE TABLE accounts_history (aid int, delta int, mtime timestamp) PARTITION BY RANGE (aid);
SELECT format('CREATE %s TABLE accounts_%s PARTITION OF accounts %s', :'unlogged', n + 1, bounds),
       format('CREATE %s TABLE accounts_history_%s PARTITION OF accounts_history %s',
              :'unlogged', n + 1, bounds)
FROM generate_series(0, :parts - 1::bigint) AS n, greatest(100, :parts) AS keys,
     format('FOR VALUES FROM (%s) TO (%s)', n * keys / :parts + 1, (n + 1) * keys / :parts + 1)
         AS bounds \gexec
\else
CREATE :unlogged TABLE accounts (aid int, abalance int);
CREATE :unlogged TABLE accounts_history (aid int, delta int, mtime timestamp);
\endif
INSERT INTO accounts SELECT aid, 0 FROM generate_series(1, greatest(100, :parts)) AS aid;
