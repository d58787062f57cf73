#include "../common/sandbox.h"

#include <string.h>

#include "base/mem.h"
#include "dataset/outside.h"
#include "dataset/spec.h"

#define DUMP "SET check_function_bodies = false;\n"

static Error err;

/* The item that the hint names, or "" if the setup is taken. */
static const char *needed_by(const char *sql, const char *allowed)
{
    sandbox_write("setup.sql", sql);
    const List paths = {.items = (char *[]){"setup.sql"}, .count = 1};
    DatasetSpec *spec = dataset_spec_from_setups(&paths, 0, &(Pairs){0}, &err);
    list_add_split(&spec->allowed_outside, allowed, ",");
    if (dataset_spec_check_unconfined(spec, &err))
        return "";
    const char *item = strrchr(err.hint, ' ') + 1;
    return str_copy_bytes(item, strlen(item) - 1);
}

static void each_way_out_needs_its_item(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"COPY t TO PROGRAM 'cat';", "programs"},
        {"DO $$ BEGIN EXECUTE format('copy t from\nprogram %L', x); END $$;", "programs"},
        {"CREATE FOREIGN TABLE f () SERVER s OPTIONS (\n    program 'ls'\n);", "programs"},
        {"CREATE FUNCTION f() RETURNS int\n    LANGUAGE plpython3u AS '';", "programs"},
        {"CREATE FUNCTION f() RETURNS int LANGUAGE c AS 'mine', 'f';", "programs"},
        {"DO $$ BEGIN COPY (SELECT 1) TO '/x'; END $$;", "files"},
        {"DO $$ BEGIN EXECUTE 'COPY t TO ' || x; END $$;", "files"},
        {"SELECT lo_export(1, x);", "files"},
        {"CREATE SERVER s FOREIGN DATA WRAPPER w OPTIONS (\n    host 'db.invalid'\n);",
         "db.invalid"},
        {"CREATE SERVER s FOREIGN DATA WRAPPER w OPTIONS (host '/run/far');", "/run/far"},
        {"CREATE SUBSCRIPTION s CONNECTION 'hostaddr=192.0.2.1' PUBLICATION p;", "192.0.2.1"},
        {"SELECT dblink_exec('postgresql://u:p@db.invalid:1/d', '');", "db.invalid"},
        {"CREATE EXTENSION IF NOT EXISTS pg_net WITH SCHEMA public;", "HOST"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *dump = str_format(DUMP "%s\n", cases[i][0]);
        assert_string_equal(needed_by(dump, ""), cases[i][1]);
        assert_string_equal(needed_by(dump, cases[i][1]), "");
        assert_string_equal(needed_by(cases[i][0], ""), ""); /* the user's own */
    }
}

static void every_host_must_be_allowed(void **state)
{
    (void)state;
    const char *dump = DUMP "SELECT dblink('host=a.invalid', ''), dblink('host=b.invalid', '');";
    assert_string_equal(needed_by(dump, "a.invalid:1,b,programs,files"), "b.invalid");
    assert_string_equal(needed_by(dump, "a.invalid:1,B.invalid"), "");
}

static void an_ordinary_dump_is_taken(void **state)
{
    (void)state;
    assert_string_equal(
        needed_by(DUMP "CREATE EXTENSION IF NOT EXISTS pg_trgm WITH SCHEMA public;\n"
                       "CREATE TABLE program (host text, language character(2), copy int);\n"
                       "CREATE FUNCTION f() RETURNS int LANGUAGE sql SET search_path TO 'public'\n"
                       "    AS $$SELECT 1 FROM program WHERE host='a'$$;\n"
                       "COPY program (host) FROM stdin;\ndblink TO PROGRAM 'x'\n\\.\n",
                  ""),
        "");
}

static bool is_item(const char *item)
{
    List items = {0};
    list_add(&items, item);
    return outside_check_items(&items, &err);
}

static void items_are_checked(void **state)
{
    (void)state;
    static const char *const good[] = {"files",   "db-1.invalid", "db:6432", "::1",
                                       "[::1]:1", "/my folder",   "@name"};
    static const char *const bad[] = {"*", "db:", "db:x", "a/b", "postgresql://db", "/a\nfiles"};
    for (size_t i = 0; i < COUNT_OF(good); i++)
        assert_true(is_item(good[i]));
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(is_item(bad[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(each_way_out_needs_its_item),
        SANDBOX_TEST(every_host_must_be_allowed),
        SANDBOX_TEST(an_ordinary_dump_is_taken),
        SANDBOX_TEST(items_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
