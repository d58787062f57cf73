-- Joins on a column that is not the partition key, so it locks every partition and every index.
--# table: joined
--# rows: required
\set owner random(1, :rows)
SELECT id, region FROM owners JOIN items USING (owner) WHERE owner = :owner;
