-- The tables of `pgbench -i -s :scale --partitions=:parts --partition-method=hash`.
\set method HASH
\ir common/tables.sql
SELECT format('CREATE %s TABLE pgbench_accounts_%s PARTITION OF pgbench_accounts '
              'FOR VALUES WITH (MODULUS %s, REMAINDER %s) WITH (fillfactor = 100)',
              :'unlogged', n, :parts, n - 1)
FROM generate_series(1, :parts) AS n \gexec
\ir common/rows.sql
