-- The standard table, by hash of id.
\if :partitioned
--# bounds: disjoint
CREATE TABLE bench (id int NOT NULL, value int NOT NULL) PARTITION BY HASH (id);
SELECT format('CREATE %s TABLE bench_%s PARTITION OF bench '
              'FOR VALUES WITH (MODULUS %s, REMAINDER %s) WITH (fillfactor = 90)',
              :'unlogged', n, :parts, n)
FROM generate_series(0, :parts - 1) AS n \gexec
\else
\ir common/plain.sql
\endif
\ir common/rows.sql
