-- Empty, so that a SELECT costs little beside its planning and its commit.
--# keys: SELECT 1
\if :partitioned
--# bounds: disjoint
CREATE TABLE ht (a int PRIMARY KEY, b int, c int) PARTITION BY HASH (a);
SELECT format('CREATE %s TABLE ht_%s PARTITION OF ht FOR VALUES WITH (MODULUS %s, REMAINDER %s)',
              :'unlogged', n, :parts, n)
FROM generate_series(0, :parts - 1) AS n \gexec
\else
CREATE :unlogged TABLE ht (a int PRIMARY KEY, b int, c int);
\endif
