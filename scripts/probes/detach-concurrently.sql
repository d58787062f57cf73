-- Attaches a partition, and detaches it concurrently.
--# setup: indexed
--# since: 14
ALTER TABLE t ATTACH PARTITION spare_0 FOR VALUES FROM (100000) TO (100001);
ALTER TABLE t DETACH PARTITION spare_0 CONCURRENTLY;
