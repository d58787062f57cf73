-- The standard table, in equal ranges of id.
\if :partitioned
--# bounds: disjoint
CREATE TABLE bench (id int NOT NULL, value int NOT NULL) PARTITION BY RANGE (id);
SELECT format('CREATE %s TABLE bench_%s PARTITION OF bench '
              'FOR VALUES FROM (%s) TO (%s) WITH (fillfactor = 90)',
              :'unlogged', n, n * :rows / :parts + 1, (n + 1) * :rows / :parts + 1)
FROM generate_series(0, :parts - 1::bigint) AS n \gexec
\else
\ir common/plain.sql
\endif
\ir common/rows.sql
