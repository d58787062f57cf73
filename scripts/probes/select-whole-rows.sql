-- Plans and reads whole rows of two levels, which converts each to the parent's columns.
--# setup: keys
--# protocol: simple
SELECT count(levels), count(tableoid) FROM levels;
