-- Rows that change their key, in equal ranges of that key.
\if :partitioned
--# bounds: disjoint
CREATE TABLE moved (id int NOT NULL, moves int NOT NULL) PARTITION BY RANGE (id);
SELECT format('CREATE %s TABLE moved_%s PARTITION OF moved FOR VALUES FROM (%s) TO (%s)',
              :'unlogged', n, n * :rows / :parts + 1, (n + 1) * :rows / :parts + 1)
FROM generate_series(0, :parts - 1::bigint) AS n \gexec
\else
CREATE :unlogged TABLE moved (id int NOT NULL, moves int NOT NULL);
\endif
\ir common/rows.sql
