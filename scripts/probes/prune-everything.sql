-- Plans queries whose conditions leave no partition, or only the default.
--# setup: strategies
--# protocol: simple
SELECT ARRAY(
    SELECT b FROM by_range WHERE a < 10 AND a > 20 UNION ALL SELECT b FROM by_range WHERE a IS NULL
    UNION ALL SELECT b FROM by_list WHERE a IS NULL AND a = 1
    UNION ALL SELECT b FROM by_hash WHERE a IS NULL AND a IS NOT NULL);
