-- Catches the errors for a row that no partition takes, and for one outside its partition's bounds.
--# setup: keys
DO $$ BEGIN
    BEGIN INSERT INTO levels VALUES (-1, 0, 0); EXCEPTION WHEN check_violation THEN END;
    BEGIN INSERT INTO levels_0_0 (a, b) VALUES (-1, 0); EXCEPTION WHEN check_violation THEN END;
END $$;
