-- Attaches a range of two columns, beside a default partition that is itself partitioned.
--# setup: keys
BEGIN;
ALTER TABLE by_columns ATTACH PARTITION spare FOR VALUES FROM (-5, 3) TO (-2, 7);
ROLLBACK;
