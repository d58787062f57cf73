-- The standard table, in ranges of id that are each split by hash. There are :parts leaves in
-- all, under about the square root of that many ranges.
\if :partitioned
CREATE TABLE bench (id int NOT NULL, value int NOT NULL) PARTITION BY RANGE (id);
SELECT format('CREATE TABLE bench_%s PARTITION OF bench FOR VALUES FROM (%s) TO (%s) '
              'PARTITION BY HASH (id)', n, n * :rows / ranges + 1, (n + 1) * :rows / ranges + 1)
FROM (SELECT floor(sqrt(:parts))::bigint AS ranges) AS top,
     generate_series(0, ranges - 1) AS n \gexec
SELECT format('CREATE %s TABLE bench_%s_%s PARTITION OF bench_%s '
              'FOR VALUES WITH (MODULUS %s, REMAINDER %s) WITH (fillfactor = 90)',
              :'unlogged', n, leaf, n, leaves, leaf)
FROM (SELECT floor(sqrt(:parts))::bigint AS ranges) AS top,
     generate_series(0, ranges - 1) AS n,
     LATERAL (SELECT (n + 1) * :parts / ranges - n * :parts / ranges AS leaves) AS below,
     generate_series(0, leaves - 1) AS leaf \gexec
\else
\ir common/plain.sql
\endif
\ir common/rows.sql
