-- Plans a partitionwise join of a table to itself, five ways.
--# setup: joins
--# set: enable_partitionwise_join=on
--# protocol: simple
SELECT count(*) FROM ranges t1 JOIN ranges t2 USING (a) JOIN ranges t3 USING (a)
    JOIN ranges t4 USING (a) JOIN ranges t5 USING (a);
