-- The tables of `pgbench -i -s :scale --partitions=:parts --partition-method=hash`.
\ir common/tables.sql
\if :partitioned
--# bounds: disjoint
SELECT format('CREATE TABLE pgbench_accounts (aid %s NOT NULL, bid int, abalance int, filler char(84)) '
              'PARTITION BY HASH (aid)', pg_typeof((NULL::pgbench_history).aid)) \gexec
SELECT format('CREATE %s TABLE pgbench_accounts_%s PARTITION OF pgbench_accounts '
              'FOR VALUES WITH (MODULUS %s, REMAINDER %s) WITH (fillfactor = 100)',
              :'unlogged', n, :parts, n - 1)
FROM generate_series(1, :parts) AS n \gexec
\endif
\ir common/rows.sql
