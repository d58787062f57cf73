-- The tables of `pgbench -i -s :scale --partitions=:parts --partition-method=range`. A range's width
-- is rounded up, so the last partitions may be empty, and the first and last are open-ended.
\ir common/tables.sql
\if :partitioned
--# bounds: disjoint
SELECT format('CREATE TABLE pgbench_accounts (aid %s NOT NULL, bid int, abalance int, filler char(84)) '
              'PARTITION BY RANGE (aid)', pg_typeof((NULL::pgbench_history).aid)) \gexec
SELECT format('CREATE %s TABLE pgbench_accounts_%s PARTITION OF pgbench_accounts '
              'FOR VALUES FROM (%s) TO (%s) WITH (fillfactor = 100)',
              :'unlogged', n,
              CASE n WHEN 1 THEN 'MINVALUE' ELSE ((n - 1) * width + 1)::text END,
              CASE n WHEN :parts THEN 'MAXVALUE' ELSE (n * width + 1)::text END)
FROM generate_series(1, :parts) AS n,
     div(100000::bigint * :scale + :parts - 1, :parts) AS width \gexec
\endif
\ir common/rows.sql
