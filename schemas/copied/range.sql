-- The batch tables, with their rows also in two files in the data directory, for COPY to read.
-- COPY TO takes no relative path, and lo_export does.
\ir ../batch/range.sql
SELECT lo_export(lo_from_bytea(0, convert_to(lines, 'UTF8')), name)
FROM (SELECT 'sorted_rows.txt', string_agg(id || chr(9) || value || chr(10), '' ORDER BY ctid)
      FROM sorted_rows
      UNION ALL
      SELECT 'random_rows.txt', string_agg(id || chr(9) || value || chr(10), '' ORDER BY ctid)
      FROM random_rows) AS files (name, lines);
