-- Attaches a range beside a default partition, and scans both to check their rows.
--# setup: strategies
BEGIN;
ALTER TABLE by_range ATTACH PARTITION spare FOR VALUES FROM (-20) TO (-10);
ROLLBACK;
