-- For each table, index and TOAST table of over two blocks, in the order of their OIDs: the OID, its
-- blocks, the blocks fetched from it so far, those fetched from any part of its root table, and
-- that table's name.
-- Smaller ones may be thousands of partitions, which the warm-up meets anyway.
SET LOCAL jit = off;
-- The catalogs may have no statistics.
SET LOCAL enable_nestloop = off;
WITH RECURSIVE member (oid, root) AS (
    SELECT c.oid, c.oid
    FROM pg_catalog.pg_class AS c
    WHERE c.relkind IN ('r', 'p', 'm') AND c.relpersistence <> 't'
      AND c.oid >= 16384 -- FirstNormalObjectId
      AND NOT EXISTS (SELECT FROM pg_catalog.pg_inherits WHERE inhrelid = c.oid)
    UNION
    SELECT part.oid, member.root
    FROM member
    JOIN (SELECT inhrelid, inhparent FROM pg_catalog.pg_inherits
          UNION ALL SELECT indexrelid, indrelid FROM pg_catalog.pg_index
          UNION ALL SELECT reltoastrelid, oid FROM pg_catalog.pg_class WHERE reltoastrelid <> 0
         ) AS part (oid, whole) ON part.whole = member.oid
), relation AS (
    SELECT oid, min(root::bigint) AS root,
           pg_catalog.pg_relation_size(oid) / pg_catalog.current_setting('block_size')::int AS blocks,
           pg_catalog.pg_stat_get_blocks_fetched(oid) AS fetched
    FROM member
    GROUP BY oid
)
SELECT counted.oid, blocks, fetched, root_fetched, c.relname
FROM (SELECT *, sum(fetched) OVER (PARTITION BY root) AS root_fetched FROM relation) AS counted
JOIN pg_catalog.pg_class AS c ON c.oid = root::oid
WHERE blocks > 2
ORDER BY counted.oid
