#include "../common/sandbox.h"

#include <string.h>

#include "base/file.h"
#include "builds/source_options.h"

static void valgrind_can_read_what_clang_compiles(void **state)
{
    (void)state;
    if (path_find_program("clang") == NULL || path_find_program("valgrind") == NULL)
        skip();
    Error err;
    Compilation compilation;
    assert_true(
        compilation_prepare(&(SourceOptions){.configure = "CC=clang"}, true, &compilation, &err));
    const char *flags = compilation.arguments.items[compilation.arguments.count - 1];
    assert_true(str_starts_with(flags, "CFLAGS="));
    sandbox_write("a.c", "static int f(int x) { return x * 2; }\nint g(int);\n"
                         "int main(int count, char **words) { return f(g(count)) - 2; }\n");
    sandbox_write("b.c", "int g(int x) { return x; }\n");
    sandbox_shell(str_format("clang %s a.c b.c && valgrind -q --tool=callgrind ./a.out",
                             flags + strlen("CFLAGS=")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {SANDBOX_TEST(valgrind_can_read_what_clang_compiles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
