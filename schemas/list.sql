-- The standard table, with each id listed in one partition. The server reads every listed value
-- again for each partition that it adds, so :rows is smaller by default under this scheme.
\if :partitioned
--# bounds: disjoint
CREATE TABLE bench (id int NOT NULL, value int NOT NULL) PARTITION BY LIST (id);
SELECT format('CREATE %s TABLE bench_%s PARTITION OF bench '
              'FOR VALUES IN (%s) WITH (fillfactor = 90)',
              :'unlogged', id % :parts, string_agg(id::text, ', ' ORDER BY id))
FROM generate_series(1, greatest(:rows, :parts)) AS id
GROUP BY id % :parts ORDER BY id % :parts \gexec
\else
\ir common/plain.sql
\endif
\ir common/rows.sql
