-- Prunes ranges by an array of 40 keys when planning, which takes a step for each.
--# setup: strategies
--# protocol: simple
SELECT count(*) FROM by_range WHERE a = ANY ('{0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,
    0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,NULL}');
