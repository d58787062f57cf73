/* The servers here are scripts that know only their version. No machine has a release 90. */
#include "../common/sandbox.h"

#include "base/file.h"
#include "base/mem.h"
#include "builds/build.h"

static Error err;

static void make_prefix(const char *prefix, const char *version)
{
    char *script = str_format(
        "mkdir -p '%s' && cd '%s' && mkdir bin lib share; touch share/postgres.bki lib/plpgsql.so;"
        "printf '#!/bin/sh\\necho \"postgres (PostgreSQL) %s (Fake)\"\\n' >bin/postgres;"
        "chmod +x bin/postgres; cp bin/postgres bin/initdb; cp bin/postgres bin/psql",
        prefix, prefix, version);
    sandbox_shell(script);
}

static void put_first_on_path(const char *folder)
{
    char *absolute = path_absolute(folder);
    char *path = str_format("%s:%s", absolute, getenv("PATH"));
    setenv("PATH", path, 1);
}

static Build *resolve(const char *spec)
{
    if (!build_check_spec(spec, &err))
        fail_msg("%s", err.message);
    Build *build = build_resolve(spec, &(SourceOptions){0}, &err);
    if (build == NULL)
        fail_msg("%s", err.message);
    return build;
}

static void assert_leads_to(const char *spec, const char *bindir)
{
    Build *build = resolve(spec);
    char *expected = path_absolute(bindir);
    assert_string_equal(build->bindir, expected);
    build_free(build);
}

static void assert_refused(const char *spec, const char *why)
{
    assert_false(build_check_spec(spec, &err));
    assert_int_equal(err.kind, ERROR_INPUT);
    sandbox_assert_has(err.message, why);
    assert_null(build_resolve(spec, &(SourceOptions){0}, &err));
}

static void every_form_of_path_leads_to_the_bindir(void **state)
{
    (void)state;
    make_prefix("my pg", "90devel");
    sandbox_write("my pg/bin/pg_config",
                  "#!/bin/sh\necho 'CFLAGS = -O2 -DA = 1'; echo 'VERSION = PostgreSQL 90devel'");
    sandbox_write("usr/bin/pg_config", "#!/bin/sh\necho \"$(pwd -P)/my pg/bin\"");
    sandbox_shell("mkdir links; ln -s \"$PWD/my pg/bin/\"* links");
    static const char *const specs[] = {
        "my pg", "./my pg/bin/", "my pg/bin/pg_config", "usr/bin/pg_config", "usr", "links"};
    for (size_t i = 0; i < COUNT_OF(specs); i++)
        assert_leads_to(specs[i], "my pg/bin");
    Build *build = resolve("my pg");
    assert_string_equal(build->version, "90devel");
    assert_int_equal(build->major, 90);
    assert_string_equal(build->cflags, "-O2 -DA = 1");
    assert_string_equal(build->configure, "");
    build_free(build);
}

static void a_wrapper_without_pg_config_is_known_by_what_it_wraps(void **state)
{
    (void)state;
    make_prefix("real", "90.1");
    sandbox_write("wrap/postgres", "#!/bin/sh\nexec real/bin/postgres \"$@\"");
    sandbox_shell("ln -s ../real/bin/initdb wrap/initdb");
    assert_leads_to("wrap", "wrap");
    static const char *const changes[] = {"echo >>wrap/postgres", "echo >>real/bin/postgres",
                                          "echo >>real/share/postgres.bki", "touch real/bin/*"};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        Build *before = resolve("wrap");
        sandbox_shell(changes[i]);
        Build *after = resolve("wrap");
        assert_true(str_ends_with(after->sharedir, "/real/share"));
        assert_true(str_ends_with(after->pkglibdir, "/real/lib"));
        assert_int_equal(str_equal(before->fingerprint, after->fingerprint),
                         str_starts_with(changes[i], "touch"));
        build_free(before);
        build_free(after);
    }
}

static void the_data_format_follows_what_is_on_disk_and_not_the_code(void **state)
{
    (void)state;
    make_prefix("pg", "90devel");
    sandbox_write("pg/bin/pg_config", "#!/bin/sh\necho 'VERSION = PostgreSQL 90devel';"
                                      "echo SHAREDIR = pg/share; echo INCLUDEDIR-SERVER = pg/h");
    sandbox_write("pg/h/catalog/catversion.h", "\n#define CATALOG_VERSION_NO\t1\n");
    sandbox_write("pg/h/pg_config.h", "\n#define BLCKSZ 8192\n");
    sandbox_write("pg/h/nodes/parsenodes.h", "struct Query { int a; };\n");
    sandbox_write("pg/share/postgresql.conf.sample", "#port = 5432\n");
    sandbox_write("pg/share/extension/a--1.sql", "");
    static const struct {
        const char *change;
        bool kept;
    } cases[] = {
        {"echo >>pg/bin/postgres; echo >>pg/bin/initdb; echo >>pg/lib/plpgsql.so", true},
        {"printf '#new = on\\n\\t# why\\n\\n' >>pg/share/postgresql.conf.sample", true},
        {"echo '#define CONFIGURE_ARGS \"x\"' >>pg/h/pg_config.h", true},
        {"echo '/* a comment */' >>pg/h/nodes/parsenodes.h", true},
        {"echo 'new = on' >>pg/share/postgresql.conf.sample", false},
        {"echo 'insert ( 1 )' >>pg/share/postgres.bki", false},
        {"echo 'CREATE VIEW' >>pg/share/system_views.sql", false},
        {"echo 'CREATE FUNCTION' >>pg/share/extension/a--1.sql", false},
        {"printf '\\n#define CATALOG_VERSION_NO 2\\n' >pg/h/catalog/catversion.h", false},
        {"printf '\\n#define BLCKSZ 16384\\n' >pg/h/pg_config.h", false},
        {"echo 'struct Query { int a, b; };' >pg/h/nodes/parsenodes.h", false},
        {"rm -r pg/h", false},
        {"echo >>pg/bin/postgres", true},
        {"echo >>pg/bin/initdb", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Build *before = resolve("pg");
        sandbox_shell(cases[i].change);
        Build *after = resolve("pg");
        if (str_equal(before->data_format, after->data_format) != cases[i].kept)
            fail_msg("%s", cases[i].change);
        build_free(before);
        build_free(after);
    }
    sandbox_shell("rm pg/share/postgres.bki");
    Build *unknown = resolve("pg");
    assert_string_equal(unknown->data_format, "");
    build_free(unknown);
}

static void wrappers_share_their_servers_data_format(void **state)
{
    (void)state;
    make_prefix("real", "90.1");
    sandbox_write("wrap/postgres", "#!/bin/sh\nexec real/bin/postgres \"$@\" -c jit=off");
    sandbox_shell("ln -s ../real/bin/initdb wrap/initdb");
    Build *real = resolve("real");
    Build *wrapper = resolve("wrap");
    assert_string_not_equal(real->data_format, "");
    assert_string_equal(real->data_format, wrapper->data_format);
    assert_string_not_equal(real->fingerprint, wrapper->fingerprint);
    build_free(real);
    build_free(wrapper);
}

static void flags_without_a_level_are_unoptimised_only_from_configure(void **state)
{
    (void)state;
    static const char *const cases[][3] = {{"-Wall -O2", "", "yes"},
                                           {"-O2 -Og", "", "no"},
                                           {"-Wall -g", "CFLAGS=-g", "no"},
                                           {"-Wall", "", ""},
                                           {"", "", ""}};
    make_prefix("pg", "90devel");
    sandbox_write("pg/bin/pg_config",
                  "#!/bin/sh\necho 'VERSION = PostgreSQL 90devel'; cat answers");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *answers = str_format("CFLAGS = %s\nCONFIGURE = %s\n", cases[i][0], cases[i][1]);
        sandbox_write("answers", answers);
        Build *build = resolve("pg");
        assert_string_equal(build->optimised, cases[i][2]);
        build_free(build);
    }
}

static void bad_specs_are_refused_by_name(void **state)
{
    (void)state;
    make_prefix("old", "10.23");
    make_prefix("broken", "90.1");
    sandbox_write("broken/bin/postgres", "#!/bin/sh\necho 'libicu is missing' >&2; exit 127");
    assert_refused("broken", "does not work");
    sandbox_assert_has(err.detail, "libicu is missing");
    assert_refused("old", "10.23");
    assert_refused("absent", "\"absent\" does not exist");
    assert_refused("", "does not exist");
    assert_refused("old/share", "does not lead to postgres");
    assert_refused("release:10", "too old");
    assert_refused("release:", "names no release");
    assert_refused("release:12.", "names no release");
    assert_refused("release:12/..", "names no release");
}

static void the_machines_build_is_the_first_usable_one_on_path(void **state)
{
    (void)state;
    make_prefix("old", "10.1");
    make_prefix("new", "90.1");
    put_first_on_path("new/bin");
    put_first_on_path("old/bin");
    assert_leads_to(NULL, "new/bin");
}

static void a_client_is_the_builds_own_or_else_the_newest(void **state)
{
    (void)state;
    make_prefix("mine", "12.1");
    make_prefix("newest", "90.1");
    put_first_on_path("newest/bin");
    Build *build = resolve("mine");
    char *own = build_find_client(build, "psql");
    sandbox_shell("rm mine/bin/psql");
    char *other = build_find_client(build, "psql");
    sandbox_assert_has(own, "/mine/bin/psql");
    sandbox_assert_has(other, "/newest/bin/psql");
    assert_null(build_find_client(NULL, "no-such-client"));
    build_free(build);
}

static void an_installed_release_must_match_exactly(void **state)
{
    (void)state;
    make_prefix("ten", "90.10");
    make_prefix("devel", "90devel");
    put_first_on_path("ten/bin");
    put_first_on_path("devel/bin");
    assert_leads_to("release:90", "ten/bin");
    assert_leads_to("release:90.10", "ten/bin");
    assert_true(build_needs_work("release:90.1", NULL));
}

static void a_release_is_fetched_once_from_conda_forge_alone(void **state)
{
    (void)state;
    make_prefix("package", "90.2");
    sandbox_write("tools/micromamba",
                  "#!/bin/sh\necho \"$*\" >>calls\n"
                  "[ \"$8\" = postgresql=90 ] || { echo 'nothing provides it'; exit 1; }\n"
                  "cp -R package \"$7\"");
    put_first_on_path("tools");
    assert_true(build_needs_work("release:90", NULL));
    assert_leads_to("release:90", "cache/releases/90/pgsql/bin");
    assert_false(build_needs_work("release:90", NULL));
    assert_leads_to("release:90", "cache/releases/90/pgsql/bin");
    sandbox_shell("test $(grep -c -e '--override-channels --channel conda-forge' calls) = 1");

    assert_null(build_resolve("release:91", NULL, &err));
    assert_int_equal(err.kind, ERROR_INPUT);
    sandbox_assert_has(err.detail, "nothing provides it");
}

static void a_release_that_nothing_can_fetch_is_refused_at_once(void **state)
{
    (void)state;
    setenv("PATH", "/nowhere", 1);
    unsetenv("MAMBA_EXE");
    unsetenv("CONDA_EXE");
    assert_refused("release:90", "not installed");
    sandbox_assert_has(err.hint, "micromamba");
}

static void absolute_specs_need_no_working_directory(void **state)
{
    (void)state;
    sandbox_shell("mkdir repo; touch 'a+b.patch'; cd repo; git init -q; git -c user.name=T "
                  "-c user.email=t@example.invalid -c commit.gpgsign=false commit -qm x "
                  "--allow-empty; git rev-parse HEAD | tr -d '\\n' >../commit");
    char *here = path_absolute("");
    char *commit = file_read_text("commit", 100, &err);
    char *expected = str_format("git:%srepo@%s+%sa+b.patch", here, commit, here);
    char *source = build_absolute_spec("git:repo@HEAD+a+b.patch");
    char *path = build_absolute_spec("pg");
    char *release = build_absolute_spec("release:12");
    assert_string_equal(source, expected);
    assert_true(str_starts_with(path, here));
    assert_string_equal(release, "release:12");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(every_form_of_path_leads_to_the_bindir),
        SANDBOX_TEST(a_wrapper_without_pg_config_is_known_by_what_it_wraps),
        SANDBOX_TEST(the_data_format_follows_what_is_on_disk_and_not_the_code),
        SANDBOX_TEST(wrappers_share_their_servers_data_format),
        SANDBOX_TEST(flags_without_a_level_are_unoptimised_only_from_configure),
        SANDBOX_TEST(bad_specs_are_refused_by_name),
        SANDBOX_TEST(the_machines_build_is_the_first_usable_one_on_path),
        SANDBOX_TEST(a_client_is_the_builds_own_or_else_the_newest),
        SANDBOX_TEST(an_installed_release_must_match_exactly),
        SANDBOX_TEST(a_release_is_fetched_once_from_conda_forge_alone),
        SANDBOX_TEST(a_release_that_nothing_can_fetch_is_refused_at_once),
        SANDBOX_TEST(absolute_specs_need_no_working_directory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
