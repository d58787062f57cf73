-- Rows that change their key, by hash of that key.
\if :partitioned
--# bounds: disjoint
CREATE TABLE moved (id int NOT NULL, moves int NOT NULL) PARTITION BY HASH (id);
SELECT format('CREATE %s TABLE moved_%s PARTITION OF moved '
              'FOR VALUES WITH (MODULUS %s, REMAINDER %s)', :'unlogged', n, :parts, n)
FROM generate_series(0, :parts - 1) AS n \gexec
\else
CREATE :unlogged TABLE moved (id int NOT NULL, moves int NOT NULL);
\endif
\ir common/rows.sql
