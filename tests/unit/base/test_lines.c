#include "base/lines.h"
#include "base/rng.h"
#include "scratch.h"

static bool read_back(const Text *saved, Text *got, Error *err)
{
    Lines lines = {.file = fmemopen(saved->data, saved->length, "r")};
    while (lines_next(&lines)) {
        assert_true(strcspn(lines.line.data, "\n") + 1 >= lines.line.length);
        text_add_bytes(got, lines.line.data, lines.line.length);
    }
    return lines_close(&lines, "saved", err);
}

/* Lines of up to several blocks, with characters of 1, 2 and 4 bytes across the blocks' ends. */
static void test_each_way_of_saving_gives_the_same_lines(void **state)
{
    (void)state;
    static const char *const characters[][2] = {
        {"a", "a"}, {"\xC3\xA9", "\xE9"}, {"\xF0\x9F\x90\x98", "\x3D\xD8\x18\xDC"}};
    static const char *const ends[] = {"\n", "\r\n", "\r"};
    static const char *const marks[] = {"", "\xEF\xBB\xBF", "\xFF\xFE"};
    Rng rng = rng_seeded(1);
    for (size_t form = 0; form < 9; form++) {
        const bool wide = form / 3 == 2;
        Text clean = {0};
        Text saved = {0};
        text_add(&saved, marks[form / 3]);
        for (size_t line = 0; line < 12; line++) {
            for (uint64_t left = rng_up_to(&rng, line % 2 == 0 ? 3 : 20000); left > 0; left--) {
                const uint64_t which = rng_up_to(&rng, 2);
                text_add(&clean, characters[which][0]);
                text_add(&saved, characters[which][wide]);
                text_add_bytes(&saved, "", wide && which < 2);
            }
            text_add(&clean, "\n");
            for (const char *at = ends[form % 3]; *at != '\0'; at++) {
                text_add_char(&saved, *at);
                text_add_bytes(&saved, "", wide);
            }
        }
        Text got = {0};
        Error err;
        assert_true(read_back(&saved, &got, &err));
        assert_string_equal(text_string(&got), text_string(&clean));
    }
}

static void test_a_return_within_a_line_is_kept(void **state)
{
    (void)state;
    Text saved = {0};
    Text got = {0};
    Error err;
    text_add(&saved, "a\nb\r\nc\rd");
    assert_true(read_back(&saved, &got, &err));
    assert_string_equal(text_string(&got), "a\nb\r\nc\rd");
}

static void test_broken_utf16_is_refused(void **state)
{
    (void)state;
    Text saved = {0};
    Text got = {0};
    Error err;
    text_add_bytes(&saved, "\xFF\xFE\x18\xDC\n\0", 6);
    assert_false(read_back(&saved, &got, &err));
    assert_non_null(strstr(err.message, "cannot be decoded"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_way_of_saving_gives_the_same_lines),
        cmocka_unit_test(test_a_return_within_a_line_is_kept),
        cmocka_unit_test(test_broken_utf16_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
