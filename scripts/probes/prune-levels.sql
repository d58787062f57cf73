-- Prunes two levels when planning, with a value of another type than the key.
--# setup: keys
--# protocol: simple
\set a random(0, :parts / 2 - 1)
SELECT count(*) FROM levels WHERE a = :a::bigint AND b = 5::smallint;
