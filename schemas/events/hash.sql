-- The same log of events, spread over its partitions by device. No partition is then the oldest.
\if :partitioned
--# bounds: disjoint
CREATE TABLE events (created_at timestamptz NOT NULL, device int NOT NULL, reading int NOT NULL)
    PARTITION BY HASH (device);
SELECT format('CREATE %s TABLE events_%s PARTITION OF events '
              'FOR VALUES WITH (MODULUS %s, REMAINDER %s)', :'unlogged', n, :parts, n)
FROM generate_series(0, :parts - 1) AS n \gexec
\else
\ir common/plain.sql
\endif
\ir common/rows.sql
