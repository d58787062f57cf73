#include "../common/sandbox.h"

#include "base/file.h"
#include "base/number.h"
#include "base/rng.h"
#include "builds/elf_shuffle.h"

/* Skips the test on a system whose objects are not 64-bit ELF. */
static Text compiled_object(void)
{
    Error err;
    Text object = {0};
    sandbox_write("a.c", "int n = 1, m; int f(void) { return n; } int g(void) { return f() + m; }");
    sandbox_shell("cc -c -ffunction-sections -fdata-sections a.c");
    assert_true(file_read("a.o", MEGABYTE, &object, &err));
    if (!str_starts_with(text_string(&object), "\177ELF\2")) {
        skip();
    }
    return object;
}

static void a_damaged_object_is_never_read_past_its_end(void **state)
{
    (void)state;
    Text object = compiled_object();
    Rng rng = rng_seeded(1);
    int32_t refused = 0;
    for (uint64_t trial = 0; trial < 2000; trial++) {
        Text copy = {0};
        text_add_bytes(&copy, object.data, object.length);
        copy.data[rng_up_to(&rng, copy.length - 1)] = (char)rng_next(&rng);
        refused += !elf_shuffle(&copy, trial);
    }
    assert_in_range(refused, 1, 1000);
    Text cut = {0};
    text_add_bytes(&cut, object.data, object.length - 1);
    assert_false(elf_shuffle(&cut, 1));
    assert_memory_equal(cut.data, object.data, cut.length);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_damaged_object_is_never_read_past_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
