-- Detaches a hash partition and attaches it again, which checks its rows.
--# setup: strategies
--# protocol: simple
BEGIN;
ALTER TABLE by_hash DETACH PARTITION by_hash_0;
ALTER TABLE by_hash ATTACH PARTITION by_hash_0 FOR VALUES WITH (MODULUS :parts, REMAINDER 0);
ROLLBACK;
