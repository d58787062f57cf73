#include "../common/sandbox.h"

#include "base/file.h"
#include "base/mem.h"
#include "builds/patch.h"

#define BEFORE "one\ntwo\nthree\n"
#define AFTER "one\n2\nthree\n"
#define HUNK "@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n"
#define DIFF "--- a/src/f.c\n+++ b/src/f.c\n" HUNK
#define MAIL(number) "From 0 Mon Sep 17 00:00:00 2001\nSubject: [PATCH v2 " number "] x\n\n---\n"

static Error err;

/* Applies the file "p" to a tree whose src/f.c holds `before`, and checks what that holds then. */
static bool apply(const char *before, const char *after)
{
    Patch patch;
    Text content = {0};
    sandbox_shell("git init -q tree");
    sandbox_write("tree/src/f.c", before);
    List changed = {0};
    const bool ok =
        patch_read("p", &patch, &err) && patch_apply(&patch, "tree", "log", &changed, &err);
    if (ok && !str_equal(before, after))
        assert_true(list_has(&changed, "src/f.c"));
    assert_true(file_read("tree/src/f.c", 1000, &content, &err));
    assert_string_equal(text_string(&content), after);
    return ok;
}

static void each_format_applies(void **state)
{
    (void)state;
    static const char *const texts[] = {
        DIFF,
        "--- src/f.c.orig\t2019-01-01\n+++ src/f.c\t2019-01-02\n" HUNK,
        "diff --git src/f.c src/f.c\n--- src/f.c\n+++ src/f.c\n" HUNK,
        MAIL("1/1") "diff --git a/src/f.c b/src/f.c\n" DIFF "-- \n2.39.5\n\n",
        "*** a/src/f.c\n--- b/src/f.c\n***************\n*** 1,3 ****\n  one\n! two\n  three\n"
        "--- 1,3 ----\n  one\n! 2\n  three\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        sandbox_write("p", texts[i]);
        assert_true(apply(BEFORE, AFTER));
    }
}

static void several_mails_in_one_file_apply_in_order(void **state)
{
    (void)state;
    sandbox_write("p", MAIL("1/2") DIFF "-- \n2.39.5\n\n" MAIL("2/2") /* builds on the first */
                  "--- a/src/f.c\n+++ b/src/f.c\n@@ -1,3 +1,3 @@\n one\n-2\n+II\n three\n");
    assert_true(apply(BEFORE, "one\nII\nthree\n"));
}

static void damage_in_transit_changes_nothing(void **state)
{
    (void)state;
    static const char *const damages[] = {
        "gzip <clean >p",
        "awk '{ printf \"%s\\r\\n\", $0 }' clean >p",
        "awk '{ printf \"%s\\r\\n\", $0 }' clean | gzip >p",
        "printf '\\357\\273\\277' | cat - clean >p",
        "printf %s \"$(cat clean)\" >p",
    };
    sandbox_write("clean", DIFF);
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        Patch patch;
        sandbox_shell(damages[i]);
        assert_true(patch_read("p", &patch, &err));
        assert_string_equal(patch.text, DIFF);
    }
}

static void the_line_ends_of_a_crlf_file_are_kept(void **state)
{
    (void)state;
    sandbox_write("p", "--- a/src/f.c\n+++ b/src/f.c\n@@ -1,2 +1,2 @@\n one\r\n-two\r\n+2\r\n");
    assert_true(apply("one\r\ntwo\r\n", "one\r\n2\r\n"));
}

static void only_a_cover_letter_may_lack_a_diff(void **state)
{
    (void)state;
    sandbox_write("p", MAIL("00/12"));
    assert_true(apply(BEFORE, BEFORE));
    static const char *const texts[] = {MAIL("10/12"), "", "<html>Sign in</html>"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        sandbox_write("p", texts[i]);
        assert_false(apply(BEFORE, BEFORE));
        sandbox_assert_has(err.message, "holds no diff");
    }
}

static void a_cut_off_download_is_refused(void **state)
{
    (void)state;
    sandbox_write("clean", DIFF);
    sandbox_shell("gzip <clean >whole; head -c 40 whole >p");
    assert_false(apply(BEFORE, BEFORE));
    assert_int_equal(err.kind, ERROR_INPUT);
    sandbox_assert_has(err.message, "could not unpack");
}

static void a_near_miss_is_not_fuzzed_in(void **state)
{
    (void)state;
    sandbox_write("p", DIFF);
    assert_false(apply("ONE\ntwo\nthree\n", "ONE\ntwo\nthree\n"));
    assert_string_equal(err.message, "p does not apply at src/f.c:1");
    sandbox_assert_has(err.detail, "one\ntwo\nthree");
    sandbox_shell("grep src/f.c log");
}

static void a_patch_that_is_already_in_says_so(void **state)
{
    (void)state;
    sandbox_write("p", DIFF);
    assert_false(apply(AFTER, AFTER));
    sandbox_assert_has(err.hint, "already there");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(each_format_applies),
        SANDBOX_TEST(several_mails_in_one_file_apply_in_order),
        SANDBOX_TEST(damage_in_transit_changes_nothing),
        SANDBOX_TEST(the_line_ends_of_a_crlf_file_are_kept),
        SANDBOX_TEST(only_a_cover_letter_may_lack_a_diff),
        SANDBOX_TEST(a_cut_off_download_is_refused),
        SANDBOX_TEST(a_near_miss_is_not_fuzzed_in),
        SANDBOX_TEST(a_patch_that_is_already_in_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
