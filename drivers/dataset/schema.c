#include "dataset/schema.h"

#include <string.h>

#include "base/directive.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "lang/sql_scanner.h"
#include "server/conn.h"

#define MAX_NESTING 16

typedef struct {
    Schema *schema;
    const Pairs *variables;
    SqlScanner scanner;
    Text pending;
    size_t code_end;         /* in `pending`, before any white space and comments at its end */
    bool taken[MAX_NESTING]; /* for each open \if, whether the present branch runs */
    int32_t conditions;
    int32_t includes;
} Reader;

/* Adds what stands for the :name or :'name' at `at`, and gives its length, or 0 if it is none. */
static size_t add_variable(Text *out, const char *at, const Pairs *variables)
{
    const size_t quote = at[1] == '\'';
    size_t end = 1 + quote;
    while (str_is_name_char(at[end]))
        end++;
    char *name = str_copy_bytes(at + 1 + quote, end - 1 - quote);
    const char *value = pairs_get(variables, name);
    if (value == NULL || (quote && at[end] != '\''))
        return 0;
    char *text = quote ? conn_literal(value) : str_copy(value);
    text_add(out, text);
    return end + quote;
}

char *schema_substitute(const char *sql, const Pairs *variables)
{
    Text out = {0};
    SqlScanner scanner = {0};
    while (*sql != '\0') {
        const Lexeme lexeme = sql_scan(&scanner, sql);
        size_t length = *sql == ':' ? add_variable(&out, sql, variables) : 0;
        if (length == 0) {
            length = str_starts_with(sql, "::") ? 2 : lexeme.length;
            text_add_bytes(&out, sql, length);
        }
        sql += length;
    }
    return text_take(&out);
}

static char *pending_code(const Reader *reader)
{
    return str_copy_bytes(text_string(&reader->pending), reader->code_end);
}

static void finish_statement(Reader *reader, size_t terminator_length, bool generates)
{
    reader->code_end -= terminator_length;
    char *bare = str_trimmed(pending_code(reader));
    if (bare[0] != '\0')
        *MEM_PUSH(reader->schema->statements, reader->schema->count) =
            (SchemaStatement){schema_substitute(bare, reader->variables), generates};
    text_clear(&reader->pending);
    reader->code_end = 0;
}

static bool code_ends_with(const Reader *reader, const char *ending)
{
    const size_t length = strlen(ending);
    return reader->code_end >= length &&
           memcmp(reader->pending.data + reader->code_end - length, ending, length) == 0;
}

/* Leaves out -- comments, and white space at the line's end. A block comment may be a hint. */
static void add_sql_line(Reader *reader, const char *line)
{
    Text *pending = &reader->pending;
    Text blanks = {0};
    if (pending->length > 0 && !sql_scanner_is_open(&reader->scanner))
        text_add_char(&blanks, '\n');
    for (Lexeme lexeme; (lexeme = sql_scan(&reader->scanner, line)).kind != LEXEME_END;
         line += lexeme.length) {
        if (lexeme.kind == LEXEME_SPACE) {
            text_add_bytes(&blanks, line, lexeme.length);
        } else if (lexeme.kind != LEXEME_LINE_COMMENT) {
            text_add(pending, text_take(&blanks));
            text_add_bytes(pending, line, lexeme.length);
            reader->code_end = lexeme_is_comment(lexeme) ? reader->code_end : pending->length;
        }
    }
    if (sql_scanner_is_open(&reader->scanner))
        return;
    if (code_ends_with(reader, "\\gexec"))
        finish_statement(reader, strlen("\\gexec"), true);
    else if (code_ends_with(reader, ";"))
        finish_statement(reader, 1, false);
}

/* A branch that does not run is scanned too, since a quote or a comment may hide its end. */
static void skip_sql_line(SqlScanner *scanner, const char *line)
{
    while (*line != '\0')
        line += sql_scan(scanner, line).length;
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
    if (keys != NULL)
        schema->keys_query = schema_substitute(keys, reader->variables);
    if (ok && bounds != NULL) {
        schema->disjoint = str_equal(bounds, "disjoint");
        ok = schema->disjoint ||
             FAIL(err, ERROR_INPUT, "\"bounds\" can only be \"disjoint\", not \"%s\"", bounds);
    }
    return ok;
}

static bool read_line(Reader *reader, const char *path, const char *line, Error *err)
{
    const char *bare = sql_scanner_is_open(&reader->scanner) ? "" : str_trimmed(line);
    if (bare[0] == '\\' && !str_equal(bare, "\\gexec"))
        return run_command(reader, path, bare, err);
    if (!is_active(reader)) {
        skip_sql_line(&reader->scanner, line);
        return true;
    }
    add_sql_line(reader, line);
    return read_directive(reader, bare, err);
}

static bool read_file(Reader *reader, const char *path, Error *err)
{
    const char *text = file_read_text(path, MEGABYTE, err);
    if (text == NULL)
        return false;
    int32_t closed_lines = 0;
    for (int32_t number = 1; *text != '\0'; number++) {
        size_t length = strcspn(text, "\n");
        length += text[length] == '\n';
        if (!read_line(reader, path, str_copy_bytes(text, length), err)) {
            error_context(err, "%s:%d", path, number);
            return false;
        }
        closed_lines = sql_scanner_is_open(&reader->scanner) ? closed_lines : number;
        text += length;
    }
    if (sql_scanner_is_open(&reader->scanner))
        return FAIL(err, ERROR_INPUT, "%s:%d: a quote or a comment is never closed", path,
                    closed_lines + 1);
    finish_statement(reader, 0, false);
    return true;
}

bool schema_load(Schema *schema, const char *path, const Pairs *variables, Error *err)
{
    *schema = (Schema){0};
    Reader reader = {.schema = schema, .variables = variables};
    return read_file(&reader, path, err) &&
           (reader.conditions == 0 || FAIL(err, ERROR_INPUT, "%s: \\if without \\endif", path)) &&
           (schema->count > 0 || FAIL(err, ERROR_INPUT, "%s: the schema has no SQL", path));
}

char *schema_as_psql(const Schema *schema)
{
    Text text = {0};
    for (size_t i = 0; i < schema->count; i++)
        text_addf(&text, "%s%s\n", schema->statements[i].sql,
                  schema->statements[i].generates ? " \\gexec" : ";");
    return text_take(&text);
}
