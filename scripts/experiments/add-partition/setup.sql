-- Twelve partitions of events and, unless :default_rows is 0, a default one with that many strays.
\set parts 12
\set unlogged
\set partitioned true
\ir ../../../schemas/events/range.sql
SELECT :default_rows > 0 AS has_default \gset
\if :has_default
CREATE TABLE events_default (LIKE events);
INSERT INTO events_default
SELECT timestamptz '2000-01-01 UTC' + n * interval '1 second', 1, 0
FROM generate_series(1, :default_rows) AS n;
ALTER TABLE events ATTACH PARTITION events_default DEFAULT;
\endif
