#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Formats through a copy, so that an argument may be the field itself. */
static void fill(char *field, size_t size, const char *format, va_list args) PRINTF_LIKE(3, 0);
static void fill(char *field, size_t size, const char *format, va_list args)
{
    char copy[sizeof(Error)];
    vsnprintf(copy, size, format, args);
    size_t length = strlen(copy);
    if (length == size - 1) { /* cut short: leave no half of a UTF-8 character */
        while (length > 0 && ((unsigned char)copy[length - 1] & 0xC0) == 0x80)
            length--;
        if (length > 0 && (unsigned char)copy[length - 1] >= 0xC0)
            length--;
    }
    while (length > 0 && copy[length - 1] == '\n')
        length--;
    memcpy(field, copy, length);
    field[length] = '\0';
}

static void join(Error *err, const char *format, ...) PRINTF_LIKE(2, 3);
static void join(Error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fill(err->message, sizeof err->message, format, args);
    va_end(args);
}

void error_set(Error *err, ErrorKind kind, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fill(err->message, sizeof err->message, format, args);
    va_end(args);
    err->kind = kind;
    err->detail[0] = err->hint[0] = err->sqlstate[0] = '\0';
    err->context_length = 0;
}

void error_set_errno(Error *err, const char *format, ...)
{
    const int code = errno;
    va_list args;
    va_start(args, format);
    fill(err->message, sizeof err->message, format, args);
    va_end(args);
    error_set(err, ERROR_SYSTEM, "%s: %s", err->message, strerror(code));
    if (code == ENOSPC || code == EDQUOT)
        error_hint(err, "Free some disk space. `partbench cache clear` may help.");
}

void error_detail(Error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fill(err->detail, sizeof err->detail, format, args);
    va_end(args);
}

void error_hint(Error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fill(err->hint, sizeof err->hint, format, args);
    va_end(args);
}

void error_context(Error *err, const char *format, ...)
{
    char context[sizeof err->message];
    va_list args;
    va_start(args, format);
    fill(context, sizeof context, format, args);
    va_end(args);
    join(err, "%s: %s", context, err->message);
    err->context_length += strlen(context) + strlen(": ");
}

static bool mentions(const Error *err, const char *text)
{
    return strstr(err->message, text) != NULL || strstr(err->detail, text) != NULL;
}

const LackOfSpace *error_lack_of_space(const Error *err)
{
    /* The system has one error for all of these. The last fits any text. */
    static const LackOfSpace lacks[] = {
        {"shared memory segment \"/PostgreSQL.", "the servers' shared memory, /dev/shm, is full",
         "/dev/shm is full, and parallel queries need it. Docker gives it only 64 MB, unless you "
         "pass a size such as --shm-size=1g."},
        {"shmget(", "the system has no shared memory segment left for another server",
         "Raise the system's SHMMNI or SHMALL, or stop other servers."},
        {"semget(", "the system has no semaphores left for another server",
         "Raise the system's SEMMNI or SEMMNS, or stop other servers."},
        {"", "the disk that holds the servers' data is full",
         "The disk is full, or a quota is used up. The run writes to --out, TMPDIR and "
         "PARTBENCH_CACHE; `partbench cache clear` empties the last."},
    };
    if (!mentions(err, strerror(ENOSPC)) && !mentions(err, strerror(EDQUOT)) &&
        !mentions(err, strerror(EFBIG)))
        return NULL;
    const LackOfSpace *lack = lacks;
    while (!mentions(err, lack->sign))
        lack++;
    return lack;
}
