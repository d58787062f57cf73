-- Pairs of empty tables whose partitions match one to one, though their bounds are not equal.
CREATE TABLE ranges (a int, b int) PARTITION BY RANGE (a);
CREATE TABLE other_ranges (a int, b int) PARTITION BY RANGE (a);
CREATE TABLE lists (a int, b int) PARTITION BY LIST (a);
CREATE TABLE other_lists (a int, b int) PARTITION BY LIST (a);
SELECT format('CREATE TABLE ranges_%s PARTITION OF ranges FOR VALUES FROM (%s) TO (%s)',
              n, 10 * n, 10 * n + 8),
       format('CREATE TABLE other_ranges_%s PARTITION OF other_ranges FOR VALUES FROM (%s) TO (%s)',
              n, 10 * n + 1, 10 * n + 9),
       format('CREATE TABLE lists_%s PARTITION OF lists FOR VALUES IN (%s, %s)', n, 10 * n, 10 * n + 1),
       format('CREATE TABLE other_lists_%s PARTITION OF other_lists FOR VALUES IN (%s, %s)',
              n, 10 * n + 1, 10 * n + 2)
FROM generate_series(0, :parts - 1) AS n \gexec

-- Small tables, for the ways in which a default or a NULL partition can find its match.
CREATE TEMPORARY TABLE small (name, strategy, bounds) AS VALUES
    ('range_full', 'RANGE', ARRAY['FROM (0) TO (10)', 'FROM (10) TO (20)', 'FROM (20) TO (30)']),
    ('range_no_first', 'RANGE', ARRAY['FROM (10) TO (20)', 'FROM (20) TO (30)', NULL]),
    ('range_no_last', 'RANGE', ARRAY['FROM (0) TO (10)', 'FROM (10) TO (20)', NULL]),
    ('list_full', 'LIST', ARRAY['IN (0)', 'IN (1)', 'IN (2, NULL)']),
    ('list_no_first', 'LIST', ARRAY['IN (1)', 'IN (2, NULL)', NULL]),
    ('list_no_null', 'LIST', ARRAY['IN (0)', 'IN (1)', 'IN (2)', NULL]),
    ('list_only_null', 'LIST', ARRAY['IN (0)', 'IN (1)', 'IN (2)', 'IN (NULL)']),
    ('list_other_null', 'LIST', ARRAY['IN (0)', 'IN (1)', 'IN (3, NULL)']);
SELECT format('CREATE TABLE %s (a int, b int) PARTITION BY %s (a)', name, strategy) FROM small \gexec
SELECT format('CREATE TABLE %s_%s PARTITION OF %1$s %3$s', name, n, coalesce('FOR VALUES ' || bound, 'DEFAULT'))
FROM small, unnest(bounds) WITH ORDINALITY AS each (bound, n) \gexec

-- Partitioning as it was done before there was syntax for it, with a tenth as many children.
CREATE TABLE inherited (a int, b int);
SELECT format('CREATE TABLE inherited_%s (CHECK (a >= %s AND a < %s)) INHERITS (inherited)', n, 10 * n, 10 * n + 10)
FROM generate_series(0, :parts / 10 + 1) AS n \gexec
INSERT INTO inherited_0 VALUES (1, 0);

VACUUM (FREEZE, ANALYZE);
