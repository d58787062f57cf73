-- Plans a locking read of a table with inheritance children, which their constraints exclude.
--# setup: joins
--# protocol: simple
SELECT b FROM inherited WHERE a = 1 FOR SHARE;
