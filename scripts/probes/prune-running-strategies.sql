-- Prunes ranges, lists and hashes while running, 200 times each.
--# setup: strategies
SELECT sum((SELECT count(*) FROM by_range WHERE a >= s.a AND a < s.a + 2) +
           (SELECT count(*) FROM by_list WHERE a = s.a / 5) + (SELECT count(*) FROM by_hash WHERE a = s.a))
FROM scattered s WHERE b < 200;
