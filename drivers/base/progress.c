#include "base/progress.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

typedef enum { LINE_STEP, LINE_UPDATE, LINE_NOTE, LINE_WARNING } LineKind;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool line_showing;
static int64_t last_printed;

/* 0 when standard error cannot redraw a line. */
static int32_t terminal_width(void)
{
    const char *term = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (term != NULL && str_equal(term, "dumb")))
        return 0;
    struct winsize size = {0};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

static void erase_line(void)
{
    if (line_showing)
        fputs("\r\033[K", stderr);
    line_showing = false;
}

static void show(LineKind kind, const char *format, va_list args) PRINTF_LIKE(2, 0);
static void show(LineKind kind, const char *format, va_list args)
{
    char line[4096];
    vsnprintf(line, sizeof line, format, args);
    const int32_t width = terminal_width();
    const int64_t quiet = width > 0 ? 100 * NS_PER_MS : 10 * NS_PER_S;

    pthread_mutex_lock(&lock);
    if (kind != LINE_UPDATE || clock_now() - last_printed >= quiet) {
        erase_line();
        line_showing = width > 0 && (kind == LINE_STEP || kind == LINE_UPDATE);
        if (line_showing)
            fprintf(stderr, "%.*s", width - 1, line);
        else
            fprintf(stderr, "%s%s\n", kind == LINE_WARNING ? "warning: " : "", line);
        last_printed = clock_now();
    }
    pthread_mutex_unlock(&lock);
}

#define SHOW_ARGUMENTS(kind)                                                                       \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    show(kind, format, args);                                                                      \
    va_end(args)

void progress_step(const char *format, ...)
{
    SHOW_ARGUMENTS(LINE_STEP);
}

void progress_update(const char *format, ...)
{
    SHOW_ARGUMENTS(LINE_UPDATE);
}

void progress_note(const char *format, ...)
{
    SHOW_ARGUMENTS(LINE_NOTE);
}

void progress_warn(const char *format, ...)
{
    SHOW_ARGUMENTS(LINE_WARNING);
}

void progress_clear(void)
{
    pthread_mutex_lock(&lock);
    erase_line();
    pthread_mutex_unlock(&lock);
}
