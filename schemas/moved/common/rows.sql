-- Each row has two places, half the ids apart, and every other row starts in its upper one.
--# keys: SELECT min((id - 1) % (:rows / 2) + 1) FROM (SELECT tableoid, id FROM moved OFFSET 0) AS m GROUP BY tableoid ORDER BY 1
INSERT INTO moved SELECT low + low % 2 * (:rows / 2), 0 FROM generate_series(1, :rows / 2) AS low;
CREATE INDEX ON moved (id);
