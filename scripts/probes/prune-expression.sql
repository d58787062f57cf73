-- Prunes lists by an expression that gives text, when planning.
--# setup: keys
--# protocol: simple
\set n random(0, :parts - 1)
SELECT count(*) FROM by_expression WHERE 'name:n' = lower(name);
