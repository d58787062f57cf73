-- Moves one row from whichever of its two places it is in to the other. So a row is always found,
-- with no state to keep, and the partitions stay evenly filled.
--# table: moved
--# key: low
--# rows: required
--# count: SELECT sum(moves) FROM moved
\set low random(1, :rows / 2)
\set high :low + :rows / 2
\set both :low + :high
UPDATE moved SET id = :both - id, moves = moves + 1 WHERE id IN (:low, :high);
