/* A fallible call returns false or NULL and fills in an Error. Only the command layer prints it. */
#ifndef PARTBENCH_BASE_ERROR_H
#define PARTBENCH_BASE_ERROR_H

#include <stdbool.h>
#include <stddef.h>

#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

typedef enum {
    ERROR_NONE,
    ERROR_INPUT,       /* the user can cure it: an option, a file, a build */
    ERROR_SYSTEM,      /* the machine refused: a full disk, a missing program */
    ERROR_SQL,         /* a server refused a statement, or its answer was wrong */
    ERROR_CRASH,       /* a server or a connection went away */
    ERROR_TIMEOUT,     /* a server did not answer in time */
    ERROR_MEMORY,      /* a server passed its memory limit */
    ERROR_INTERRUPTED, /* SIGINT, SIGTERM or SIGHUP */
} ErrorKind;

typedef struct {
    ErrorKind kind;
    char message[1024];    /* what failed: lower case, no full stop */
    char detail[3072];     /* the evidence; may have several lines */
    char hint[512];        /* the cure, as a sentence */
    char sqlstate[6];      /* "" unless a server wrote the message */
    size_t context_length; /* of what error_context() has put before the message */
} Error;

/* Sets the kind and message, and clears the detail and hint. */
void error_set(Error *err, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3, 4);
/* The same as ERROR_SYSTEM, with ": " and errno's text after the message. */
void error_set_errno(Error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_detail(Error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_hint(Error *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts "CONTEXT: " before the message. */
void error_context(Error *err, const char *format, ...) PRINTF_LIKE(2, 3);

typedef struct {
    const char *sign; /* in the error's text */
    const char *message;
    const char *hint;
} LackOfSpace;

/* What has run out, if the message or detail, which may be a child's, tells of that. Or NULL. */
const LackOfSpace *error_lack_of_space(const Error *err);

/* For `return FAIL(...)`. They are macros so that the static analyser sees the false. */
#define FAIL(err, kind, ...) (error_set(err, kind, __VA_ARGS__), false)
#define FAIL_ERRNO(err, ...) (error_set_errno(err, __VA_ARGS__), false)
#define FAIL_HINT(err, kind, hint, ...)                                                            \
    (error_set(err, kind, __VA_ARGS__), error_hint(err, "%s", hint), false)

#endif
