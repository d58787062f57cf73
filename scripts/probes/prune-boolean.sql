-- Prunes a table that is partitioned by a boolean, with each test.
--# setup: strategies
--# protocol: simple
SELECT count(*) FROM by_bool WHERE a OR NOT a OR a IS NOT TRUE OR a IS FALSE OR a IS NOT FALSE
    OR a IS UNKNOWN OR a IS NOT UNKNOWN;
