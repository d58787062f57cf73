-- Prunes lists with <> and NOT IN, which leaves nearly all of them to plan.
--# setup: strategies
--# protocol: simple
SELECT count(*) FROM by_list WHERE a <> 0 AND a NOT IN (1, 2, 3) AND a IS NOT NULL;
