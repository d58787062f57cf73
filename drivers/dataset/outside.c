#include "dataset/outside.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/mem.h"
#include "base/text.h"
#include "preload/confine.h"

#define START "(^|[^[:alnum:]_])"
#define END "([^[:alnum:]_]|$)"
#define GAP "[[:space:]]+"
#define EXTENSION(names) "EXTENSION" GAP "(IF" GAP "NOT" GAP "EXISTS" GAP ")?\"?(" names ")" END
#define ANY_HOST "HOST"

/* Functions' bodies and strings are searched too, since they may be run. */
static const struct {
    const char *what;
    const char *needs;
    const char *pattern;
} ways_out[] = {
    {"a program that COPY or file_fdw runs", CONFINE_PROGRAMS,
     START "((TO|FROM)" GAP "PROGRAM[[:space:]]*(E?'|[%$:])|program" GAP "E?')"},
    {"a function in C or in an untrusted language", CONFINE_PROGRAMS,
     START "LANGUAGE" GAP "[\"']*(c|pl[a-z0-9]+u|plsh|plr)" END},
    {"a COPY to a file", CONFINE_FILES,
     START "COPY[[:space:](][^;]*[[:space:])]TO[[:space:]]*(E?'|[%$])"},
    {"a function that changes files", CONFINE_FILES,
     START "(lo_export|pg_file_(write|rename|unlink))" END},
    {"a foreign server", ANY_HOST, START "CREATE" GAP "SERVER" END},
    {"a subscription", ANY_HOST, START "CREATE" GAP "SUBSCRIPTION" END},
    {"a use of dblink", ANY_HOST, START "dblink"},
    {"an extension that connects to other servers", ANY_HOST,
     START EXTENSION("http|pg_net|pg_curl|pg_cron|plproxy|pglogical|spock|bdr|citus|amqp|"
                     "aws_[a-z0-9]+|azure_[a-z]+|pg_duckdb|pg_parquet")},
};

/* In a foreign server's options, a connection string or a URI. The last group is the host. */
static const char host_pattern[] =
    START "(host(addr)?(" GAP "'+|='*)|postgres(ql)?://([^@/'[:space:]]*@)?)([[:alnum:]_./-]+)";
#define HOST_GROUP 7

static bool is_place(const char *item)
{
    return !str_equal(item, CONFINE_PROGRAMS) && !str_equal(item, CONFINE_FILES);
}

bool outside_check_items(const List *allowed, Error *err)
{
    regex_t form;
    if (regcomp(&form,
                "^([/@][^\n]*|[[:alnum:]_.-]+(:[1-9][0-9]{0,4})?|[[:xdigit:]]*:[[:xdigit:]]*:"
                "[[:xdigit:]:.]*|\\[[[:xdigit:]:.]+]:[1-9][0-9]{0,4})$",
                REG_EXTENDED | REG_NOSUB) != 0)
        abort();
    bool ok = true;
    for (size_t i = 0; ok && i < allowed->count; i++)
        ok = regexec(&form, allowed->items[i], 0, NULL, 0) == 0 ||
             FAIL_HINT(err, ERROR_INPUT,
                       "Give HOST, HOST:PORT, the whole path of a socket's folder, programs or "
                       "files.",
                       "--allow-outside cannot take \"%.100s\"", allowed->items[i]);
    regfree(&form);
    return ok;
}

static regex_t compile(const char *pattern, int flags)
{
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE | flags) != 0)
        abort();
    return regex;
}

/* With ANY_HOST, whether some host or folder is allowed. A port cannot be told from the text. */
static bool is_allowed(const List *allowed, const char *wanted)
{
    const size_t length = strlen(wanted);
    for (size_t i = 0; i < allowed->count; i++) {
        const char *item = allowed->items[i];
        if (str_equal(wanted, ANY_HOST) ? is_place(item)
                                        : strncasecmp(item, wanted, length) == 0 &&
                                              (item[length] == '\0' || item[length] == ':'))
            return true;
    }
    return false;
}

/* The first host in the text that is not allowed, or NULL. */
static char *find_other_host(const char *sql, const List *allowed)
{
    regex_t regex = compile(host_pattern, 0);
    regmatch_t groups[HOST_GROUP + 1];
    const regmatch_t *group = &groups[HOST_GROUP];
    char *other = NULL;
    while (other == NULL && regexec(&regex, sql, COUNT_OF(groups), groups, 0) == 0) {
        char *host = str_copy_bytes(sql + group->rm_so, (size_t)(group->rm_eo - group->rm_so));
        if (host[0] != '/') /* a URI goes on with its database */
            host[strcspn(host, "/")] = '\0';
        other = is_allowed(allowed, host) ? NULL : host;
        sql += group->rm_eo;
    }
    regfree(&regex);
    return other;
}

bool outside_check_dump(const char *name, const char *sql, const List *allowed, Error *err)
{
    for (size_t i = 0; i < COUNT_OF(ways_out); i++) {
        regex_t regex = compile(ways_out[i].pattern, REG_NOSUB);
        const bool found = regexec(&regex, sql, 0, NULL, 0) == 0;
        regfree(&regex);
        const char *needs = ways_out[i].needs;
        const char *host = found && is_place(needs) ? find_other_host(sql, allowed) : NULL;
        if (!found || (host == NULL && is_allowed(allowed, needs)))
            continue;
        error_set(err, ERROR_INPUT,
                  "%s has %s, and partbench cannot keep this server from reaching outside the run",
                  name, ways_out[i].what);
        error_hint(err,
                   "Take that out, or let the benchmark really use it with "
                   "--allow-outside %s.",
                   host != NULL ? host : needs);
        return false;
    }
    return true;
}
