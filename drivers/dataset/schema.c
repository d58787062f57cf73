#include "dataset/schema.h"

#include <string.h>

#include "base/directive.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "server/conn.h"

#define MAX_NESTING 16

typedef struct {
    Schema *schema;
    const Pairs *variables;
    Text pending;
    bool taken[MAX_NESTING]; /* for each open \if, whether the present branch runs */
    int32_t conditions;
    int32_t includes;
} Reader;

/* The length of the quoted string or dollar-quoted body at `at`, or 0. -1 if it does not end. */
static int64_t quoted_length(const char *at)
{
    size_t mark = *at == '\'' || *at == '"';
    if (*at == '$' && !(at[1] >= '0' && at[1] <= '9')) {
        size_t end = 1;
        while (str_is_name_char(at[end]))
            end++;
        mark = at[end] == '$' ? end + 1 : 0;
    }
    for (const char *next = at + mark; mark > 0 && *next != '\0'; next++) {
        if (strncmp(next, at, mark) == 0)
            return next + mark - at;
    }
    return mark > 0 ? -1 : 0;
}

/* Adds what stands for the :name or :'name' at `at`, and gives its length, or 0 if it is none. */
static size_t add_variable(Text *out, const char *at, const Pairs *variables)
{
    const size_t quote = at[1] == '\'';
    size_t end = 1 + quote;
    while (str_is_name_char(at[end]))
        end++;
    char *name = str_copy_bytes(at + 1 + quote, end - 1 - quote);
    const char *value = pairs_get(variables, name);
    free(name);
    if (value == NULL || (quote && at[end] != '\''))
        return 0;
    char *text = quote ? conn_literal(value) : str_copy(value);
    text_add(out, text);
    free(text);
    return end + quote;
}

char *schema_substitute(const char *sql, const Pairs *variables)
{
    Text out = {0};
    while (*sql != '\0') {
        size_t length = *sql == ':' ? add_variable(&out, sql, variables) : 0;
        if (length == 0) {
            length = str_starts_with(sql, "::") ? 2 : (size_t)number_max(quoted_length(sql), 1);
            text_add_bytes(&out, sql, length);
        }
        sql += length;
    }
    return text_take(&out);
}

/* Cuts a closing comment off the pending text. False while a quote is still open. */
static bool tidy_pending(Text *pending)
{
    char *at = pending->data;
    while (*at != '\0' && !str_starts_with(at, "--")) {
        const int64_t length = quoted_length(at);
        if (length < 0)
            return false;
        at += number_max(length, 1);
    }
    while (at > pending->data && strchr(" \t\n", at[-1]) != NULL)
        at--;
    *at = '\0';
    pending->length = (size_t)(at - pending->data);
    return true;
}

static void finish_statement(Reader *reader, size_t terminator_length, bool generates)
{
    reader->pending.data[reader->pending.length - terminator_length] = '\0';
    char *bare = str_trimmed(reader->pending.data);
    if (bare[0] != '\0')
        *MEM_PUSH(reader->schema->statements, reader->schema->count) =
            (SchemaStatement){schema_substitute(bare, reader->variables), generates};
    free(bare);
    text_clear(&reader->pending);
}

static void add_sql_line(Reader *reader, const char *line)
{
    text_addf(&reader->pending, "%s%s", reader->pending.length > 0 ? "\n" : "", line);
    if (!tidy_pending(&reader->pending))
        return;
    if (str_ends_with(reader->pending.data, "\\gexec"))
        finish_statement(reader, strlen("\\gexec"), true);
    else if (str_ends_with(reader->pending.data, ";"))
        finish_statement(reader, 1, false);
}

static bool is_active(const Reader *reader)
{
    for (int32_t i = 0; i < reader->conditions; i++) {
        if (!reader->taken[i])
            return false;
    }
    return true;
}

static bool open_condition(Reader *reader, const char *condition, Error *err)
{
    char *value = schema_substitute(condition, reader->variables);
    const bool yes = str_has_word("true on yes 1", value);
    bool ok = yes || str_has_word("false off no 0", value) ||
              FAIL(err, ERROR_INPUT, "\\if needs true or false, not \"%s\"", value);
    ok = ok && (reader->conditions < MAX_NESTING ||
                FAIL(err, ERROR_INPUT, "\\if is nested more than %d deep", MAX_NESTING));
    if (ok)
        reader->taken[reader->conditions++] = yes;
    free(value);
    return ok;
}

static bool read_file(Reader *reader, const char *path, Error *err);

static bool include(Reader *reader, const char *from, const char *name, Error *err)
{
    if (reader->includes >= MAX_NESTING)
        return FAIL(err, ERROR_INPUT, "\\ir is nested more than %d deep", MAX_NESTING);
    char *folder = path_folder(from);
    char *path = name[0] == '/' ? str_copy(name) : path_join(folder, name);
    reader->includes++;
    const bool ok = read_file(reader, path, err);
    reader->includes--;
    free(path);
    free(folder);
    return ok;
}

static bool run_command(Reader *reader, const char *path, const char *command, Error *err)
{
    const char *argument = command + strcspn(command, " \t");
    argument += strspn(argument, " \t");
    if (str_starts_with(command, "\\if "))
        return open_condition(reader, argument, err);
    if (str_starts_with(command, "\\ir "))
        return !is_active(reader) || include(reader, path, argument, err);
    if (!str_equal(command, "\\else") && !str_equal(command, "\\endif"))
        return FAIL_HINT(err, ERROR_INPUT,
                         "A schema may use \\if, \\else, \\endif, \\ir and \\gexec. "
                         "--setup takes any psql file.",
                         "\"%s\" is not supported in a schema", command);
    if (reader->conditions == 0)
        return FAIL(err, ERROR_INPUT, "%s without \\if", command);
    if (str_equal(command, "\\else"))
        reader->taken[reader->conditions - 1] = !reader->taken[reader->conditions - 1];
    else
        reader->conditions--;
    return true;
}

static bool read_directive(const Reader *reader, const char *line, Error *err)
{
    Schema *schema = reader->schema;
    Pairs directives = {0};
    bool ok = directives_read("", line, "keys bounds", &directives, err) ||
              FAIL(err, ERROR_INPUT, "a schema's only directives are \"keys\" and \"bounds\"");
    const char *keys = pairs_get(&directives, "keys");
    const char *bounds = pairs_get(&directives, "bounds");
    if (keys != NULL) {
        free(schema->keys_query);
        schema->keys_query = schema_substitute(keys, reader->variables);
    }
    if (ok && bounds != NULL) {
        schema->disjoint = str_equal(bounds, "disjoint");
        ok = schema->disjoint ||
             FAIL(err, ERROR_INPUT, "\"bounds\" can only be \"disjoint\", not \"%s\"", bounds);
    }
    pairs_free(&directives);
    return ok;
}

static bool read_line(Reader *reader, const char *path, const char *line, Error *err)
{
    char *bare = str_trimmed(line);
    bool ok = true;
    if (bare[0] == '\\' && !str_equal(bare, "\\gexec")) {
        ok = run_command(reader, path, bare, err);
    } else if (is_active(reader)) {
        ok = read_directive(reader, bare, err);
        add_sql_line(reader, line);
    }
    free(bare);
    return ok;
}

static bool read_file(Reader *reader, const char *path, Error *err)
{
    char *text = file_read_text(path, MEGABYTE, err);
    bool ok = text != NULL;
    char *line = text;
    for (int32_t number = 1; ok && line != NULL; number++) {
        char *end = strchr(line, '\n');
        if (end != NULL)
            *end = '\0';
        ok = read_line(reader, path, line, err);
        if (!ok)
            error_context(err, "%s:%d", path, number);
        line = end != NULL ? end + 1 : NULL;
    }
    if (ok && reader->pending.length > 0)
        finish_statement(reader, 0, false);
    free(text);
    return ok;
}

bool schema_load(Schema *schema, const char *path, const Pairs *variables, Error *err)
{
    *schema = (Schema){0};
    Reader reader = {.schema = schema, .variables = variables};
    const bool ok =
        read_file(&reader, path, err) &&
        (reader.conditions == 0 || FAIL(err, ERROR_INPUT, "%s: \\if without \\endif", path)) &&
        (schema->count > 0 || FAIL(err, ERROR_INPUT, "%s: the schema has no SQL", path));
    text_free(&reader.pending);
    return ok;
}

void schema_free(Schema *schema)
{
    for (size_t i = 0; i < schema->count; i++)
        free(schema->statements[i].sql);
    free(schema->statements);
    free(schema->keys_query);
    *schema = (Schema){0};
}

char *schema_as_psql(const Schema *schema)
{
    Text text = {0};
    for (size_t i = 0; i < schema->count; i++)
        text_addf(&text, "%s%s\n", schema->statements[i].sql,
                  schema->statements[i].generates ? " \\gexec" : ";");
    return text_take(&text);
}
