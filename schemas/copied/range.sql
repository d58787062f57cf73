-- The batch tables, with their rows also in files in the data directory, for COPY to read.
-- COPY TO takes no relative path, and lo_export does.
\ir ../batch/range.sql
CREATE TEMPORARY TABLE files AS
SELECT name, lo_from_bytea(0, convert_to(lines, 'UTF8')) AS object
FROM (SELECT 'sorted_rows.txt', string_agg(format(E'%s\t%s\n', id, value), '' ORDER BY ctid)
      FROM sorted_rows
      UNION ALL
      SELECT 'newest_rows.txt', string_agg(format(E'%s\t%s\n', id, value), '' ORDER BY ctid)
      FROM newest_rows
      UNION ALL
      SELECT 'random_rows.txt', string_agg(format(E'%s\t%s\n', id, value), '' ORDER BY ctid)
      FROM random_rows) AS texts (name, lines);
SELECT lo_export(object, name) FROM files;
SELECT lo_unlink(object) FROM files;
DROP TABLE files;
