-- Reads three foreign partitions asynchronously beside a local one, and does it again for a second row.
--# setup: foreign
--# since: 14
SELECT (SELECT count(b) FROM t WHERE a < most) FROM (VALUES (40), (30)) AS v (most);
