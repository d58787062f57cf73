-- Prunes again for each of 200 outer rows of a nested loop.
--# setup: indexed
--# set: enable_hashjoin=off enable_mergejoin=off
SELECT sum(c) FROM picks JOIN t USING (a);
