#include "cli/exit.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/progress.h"

static void print_part(const char *label, const char *text)
{
    while (*text != '\0') {
        const size_t length = strcspn(text, "\n");
        fprintf(stderr, "%-8s%.*s\n", label, (int)length, text);
        text += length + (text[length] == '\n');
        label = "";
    }
}

ExitStatus exit_with_error(const Error *err, ExitStatus status)
{
    progress_clear();
    if (err->kind == ERROR_INTERRUPTED) {
        fputs("partbench: interrupted\n", stderr);
        return EXIT_INTERRUPTED;
    }
    fprintf(stderr, "partbench: error: %s\n", err->message);
    print_part("detail:", err->detail);
    print_part("hint:", err->hint);
    return status;
}

ExitStatus exit_with_output(Text *output, ExitStatus status)
{
    progress_clear();
    Error err;
    /* A reader that has seen enough, such as head, is no failure. */
    const bool ok = (fputs(text_string(output), stdout) >= 0 && fflush(stdout) == 0) ||
                    errno == EPIPE || FAIL_ERRNO(&err, "could not write to standard output");
    return ok ? status : exit_with_error(&err, EXIT_STOPPED);
}
