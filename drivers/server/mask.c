#include "server/mask.h"

#include <ctype.h>
#include <pthread.h>
#include <string.h>

#include "base/arena.h"
#include "base/assets.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/privacy.h"
#include "lang/names.h"
#include "lang/sql_scanner.h"

#define DIGITS "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define SPACES " \t\r\n"
/* What parts the words of a message. Any other sign may be within a value, such as an address. */
#define BREAKS SPACES "()[]{},;=\"'"

static void add_mask(Text *out)
{
    if (out->data != NULL && str_ends_with(out->data, PRIVACY_MASK " "))
        out->data[--out->length] = '\0';
    else
        text_add(out, PRIVACY_MASK);
}

static void add_enclosed(Text *out, const char *at, Lexeme lexeme, const char *content)
{
    text_addf(out, "%.*s%s%.*s", (int)lexeme.opening, at, content, (int)lexeme.closing,
              at + lexeme.length - lexeme.closing);
}

static bool follows_any(const Text *out, const char *const *leads, size_t count)
{
    bool follows = false;
    for (size_t i = 0; !follows && i < count; i++)
        follows = str_ends_with(text_string(out), leads[i]);
    return follows;
}

/* Whether a literal after `out` is a script's :variable, or names a setting, a sequence or a unit.
 */
static bool is_name(const Text *out, const char *literal)
{
    static const char *const leads[] = {"current_setting(", "nextval(", "currval(", "date_trunc("};
    return follows_any(out, leads, COUNT_OF(leads)) ||
           (literal[0] == ':' && literal[1 + name_length(literal + 1)] == '\0');
}

/* The strings and comments of other languages cannot be told. pg_dump names it before the body. */
static bool precedes_code(const Text *out)
{
    return str_ends_with(text_string(out), " AS ") &&
           (strstr(text_string(out), " LANGUAGE sql") != NULL ||
            strstr(text_string(out), " LANGUAGE plpgsql") != NULL);
}

/* The body of a DO or a function is code, within which any other dollar quote is a literal. */
static char *masked_sql(const char *sql, bool in_body, bool *ends_open)
{
    SqlScanner scanner = {0};
    Text out = {0};
    bool after_do = false;
    Lexeme lexeme;
    for (const char *at = sql; (lexeme = sql_scan(&scanner, at)).kind != LEXEME_END;
         at += lexeme.length) {
        char *content =
            str_copy_bytes(at + lexeme.opening, lexeme.length - lexeme.opening - lexeme.closing);
        /* Without standard_conforming_strings, this literal would go on. */
        if (lexeme.kind == LEXEME_STRING && str_ends_with(content, "\\")) {
            text_add(&out, "'" PRIVACY_MASK "'");
            break;
        }
        const char *shown = content;
        if (lexeme.kind == LEXEME_DOLLAR_STRING && !in_body && (after_do || precedes_code(&out)))
            shown = masked_sql(content, true, ends_open);
        else if (lexeme_is_comment(lexeme))
            shown = lexeme.kind == LEXEME_LINE_COMMENT ? " " PRIVACY_MASK : " " PRIVACY_MASK " ";
        else if ((lexeme_is_string(lexeme) && !is_name(&out, content)) ||
                 lexeme.kind == LEXEME_NUMBER)
            shown = privacy_value(content);
        add_enclosed(&out, at, lexeme, shown);
        after_do = lexeme_is_blank(lexeme) ? after_do : str_is_among(content, "do");
    }
    *ends_open = sql_scanner_is_open(&scanner);
    return text_take(&out);
}

char *mask_sql(const char *sql)
{
    bool ends_open = false;
    return masked_sql(sql, false, &ends_open);
}

/* Keeps `label`, and hides the rest of each line that has it. */
static char *hide_after(const char *text, const char *label)
{
    Text out = {0};
    for (const char *found; (found = strstr(text, label)) != NULL;) {
        text_addf(&out, "%.*s%s" PRIVACY_MASK, (int)(found - text), text, label);
        text = found + strcspn(found, "\n");
    }
    text_add(&out, text);
    return text_take(&out);
}

char *mask_plan(const char *plan)
{
    static const char gap_end[] = " lines left out ...\n";
    plan = hide_after(hide_after(plan, "Foreign File: "), "Foreign Program: ");
    const char *gap = strstr(plan, gap_end);
    if (gap == NULL)
        return mask_sql(plan);
    /* A literal that has several lines may begin in the gap. */
    bool ends_open = false;
    const char *tail = gap + strlen(gap_end);
    const char *masked = masked_sql(tail, false, &ends_open);
    return str_format("%s%s", mask_sql(str_copy_bytes(plan, (size_t)(tail - plan))),
                      ends_open ? PRIVACY_MASK : masked);
}

static const char *message_words = "";

/* Without the file, every word is hidden. */
static void read_message_words(void)
{
    Arena *current = arena_switch(arena_of_run());
    Error ignored;
    Text file = {0};
    char *path = assets_path("scripts/message_words.txt");
    if (file_read(path, MEGABYTE, &file, &ignored)) {
        bool comment = false;
        for (char *at = file.data; at < file.data + file.length; at++) {
            comment = *at == '#' || (comment && *at != '\n');
            if (comment || *at == '\n')
                *at = ' ';
        }
        message_words = text_string(&file);
    }
    mem_free(path);
    arena_switch(current);
}

/* As "out-of-range" and "PL/pgSQL" are. */
static bool is_message_word(const char *word)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_message_words);
    List parts = {0};
    list_add_split(&parts, word, "-/\\*<>+%");
    bool known = true;
    for (size_t i = 0; known && i < parts.count; i++)
        known = str_is_among(parts.items[i], message_words);
    return known;
}

/* Whether a quoted text here is the name of a part of the schema, and no value. */
static bool expects_quoted_name(const Text *out)
{
    static const char *const leads[] = {
        "relation ",  "table ",    "column ",  "constraint ", "index ",   "partition ",
        "schema ",    "sequence ", "view ",    "function ",   "trigger ", "policy ",
        "parameter ", "variable ", "type ",    "extension ",  "method ",  "prepared statement ",
        "reference ", "build ",    "setting ", "setup file "};
    return follows_any(out, leads, COUNT_OF(leads));
}

static bool is_bare_name(const Text *out, const char *word, char next)
{
    static const char *const leads[] = {"for table ", "for schema ", "for sequence ", "for view ",
                                        "for type ",  "for domain ", "COPY ",         ", column "};
    const char *name = strchr(word, '.') != NULL ? strchr(word, '.') + 1 : word;
    return name[0] != '\0' && name[name_length(name)] == '\0' &&
           (follows_any(out, leads, COUNT_OF(leads)) ||
            (next == '(' && str_ends_with(text_string(out), "function ")));
}

/* The length of the quoted text at `at`. A value may hold quotes, so it runs to the last one. */
static size_t add_quoted(Text *out, const char *at)
{
    const size_t name = 1 + strcspn(at + 1, "\"\n");
    if (at[name] == '"' && expects_quoted_name(out)) {
        text_add_bytes(out, at, name + 1);
        return name + 1;
    }
    const char *last = strrchr(at, '"');
    text_add(out, "\"" PRIVACY_MASK "\"");
    return last > at ? (size_t)(last - at) + 1 : strlen(at);
}

/* *doubtful is set by a word that is unknown, and by two numbers in a row, as a card's are. */
static char *masked_words(const char *text, bool with_numbers, bool *doubtful)
{
    Text out = {0};
    bool after_number = false;
    for (const char *at = text; *at != '\0';) {
        size_t length = strcspn(at, BREAKS);
        while (length > 0 && strchr(".:!?", at[length - 1]) != NULL)
            length--;
        if (*at == '"') {
            at += add_quoted(&out, at);
        } else if (length == 0) {
            text_add_char(&out, *at++);
        } else {
            char *word = str_copy_bytes(at, length);
            const bool known = is_message_word(word) || is_bare_name(&out, word, at[length]);
            const bool number = !known && privacy_value_is_harmless(word);
            *doubtful = *doubtful || (number ? after_number && at[-1] == ' ' : !known);
            after_number = number && at[length] == ' ';
            if (known || (number && with_numbers))
                text_add(&out, word);
            else
                add_mask(&out);
            at += length;
        }
    }
    return text_take(&out);
}

static char *mask_words(const char *text)
{
    bool doubtful = false;
    char *masked = masked_words(text, true, &doubtful);
    return doubtful ? masked_words(text, false, &doubtful) : masked;
}

/* What ends a sentence after a row's values. */
static const char *after_values(const char *values)
{
    const char *end = strrchr(values, ')');
    return end != NULL && strcmp(mask_words(end), end) == 0 ? end : ")";
}

char *mask_message(const char *message)
{
    /* The second of each pair ends the names of a key's columns, which come before its values. */
    static const char *const rows[][2] = {
        {"Failing row contains (", ""}, {"failing row contains (", ") = ("}, {"Key (", ")=("}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *lead = strstr(message, rows[i][0]);
        const char *names = lead != NULL ? lead + strlen(rows[i][0]) : NULL;
        const char *values = names != NULL ? strstr(names, rows[i][1]) : NULL;
        if (values != NULL)
            return str_format("%s%s%s" PRIVACY_MASK "%s",
                              mask_words(str_copy_bytes(message, (size_t)(names - message))),
                              mask_sql(str_copy_bytes(names, (size_t)(values - names))), rows[i][1],
                              after_values(values + strlen(rows[i][1])));
    }
    return mask_words(message);
}

/* Where the text after a label such as "ERROR:  " begins, or NULL. Sets *label to its start. */
static const char *find_label(const char *line, const char **label)
{
    static const char labels[] = "ERROR FATAL PANIC WARNING NOTICE INFO LOG DEBUG DETAIL HINT "
                                 "CONTEXT STATEMENT QUERY LOCATION NAME";
    const char *end = line + strcspn(line, "\n");
    for (const char *colon = line; (colon = strstr(colon, ":  ")) != NULL && colon < end; colon++) {
        for (*label = colon; *label > line && isupper((unsigned char)(*label)[-1]);)
            --*label;
        if (str_is_among(str_copy_bytes(*label, (size_t)(colon - *label)), labels))
            return colon + 3;
    }
    return NULL;
}

/* psql's VERBOSITY=verbose puts the SQLSTATE first. */
static char *mask_after_sqlstate(const char *message)
{
    const bool coded = strspn(message, DIGITS CAPITALS) == 5 && str_starts_with(message + 5, ": ");
    return str_format("%.*s%s", coded ? 7 : 0, message, mask_message(message + (coded ? 7 : 0)));
}

char *mask_own_message(const char *message)
{
    const char *label = NULL;
    const char *theirs = find_label(message, &label);
    if (theirs != NULL)
        return str_format("%.*s%s", (int)(theirs - message), message, mask_after_sqlstate(theirs));
    Text out = {0};
    while (*message != '\0') {
        if (*message == '"')
            message += add_quoted(&out, message);
        else
            text_add_char(&out, *message++);
    }
    return text_take(&out);
}

char *mask_error(const Error *err)
{
    const bool theirs = err->sqlstate[0] != '\0';
    const size_t ours = strnlen(err->message, err->context_length);
    Text out = {0};
    if (theirs)
        text_addf(&out, "%.*s%s", (int)ours, err->message, mask_message(err->message + ours));
    else
        text_add(&out, mask_own_message(err->message));
    if (theirs && !str_equal(text_string(&out), err->message))
        text_addf(&out, " (SQLSTATE %s)", err->sqlstate);
    if (err->hint[0] != '\0')
        text_addf(&out, ". %s", theirs ? mask_message(err->hint) : err->hint);
    return text_take(&out);
}

/* A file with a line, or a time with a process id. */
static bool is_usual_prefix(const char *prefix)
{
    const size_t length = strlen(prefix);
    if (length > 3 && str_ends_with(prefix, ": ") && isdigit((unsigned char)prefix[length - 3]))
        return true;
    return isdigit((unsigned char)prefix[0]) && str_ends_with(prefix, "] ") &&
           prefix[strspn(prefix, DIGITS CAPITALS "-+:.[] ")] == '\0';
}

static char *mask_labelled(const char *label, const char *text)
{
    static const char *const before_sql[] = {"Failed process was running: ", "statement: "};
    if (str_starts_with(label, "LOCATION") || str_starts_with(label, "NAME"))
        return str_copy(text);
    if (str_starts_with(label, "STATEMENT") || str_starts_with(label, "QUERY"))
        return mask_sql(text);
    for (size_t i = 0; i < COUNT_OF(before_sql); i++) {
        if (str_starts_with(text, before_sql[i]))
            return str_format("%s%s", before_sql[i], mask_sql(text + strlen(before_sql[i])));
    }
    return mask_after_sqlstate(text);
}

/* A failed assertion, or a frame of its backtrace, whose process title may name a user. */
static char *mask_trap(const char *line)
{
    const char *frame = strrchr(line, '(');
    if (str_starts_with(line, "TRAP: "))
        return str_copy(line);
    return frame != NULL && strstr(frame, "[0x") != NULL && str_ends_with(frame, "]")
               ? str_copy(frame)
               : NULL;
}

static char *mask_entry(const char *entry)
{
    const char *label = NULL;
    const char *text = entry[0] != '\t' ? find_label(entry, &label) : NULL;
    if (text != NULL) {
        char *prefix = str_copy_bytes(entry, (size_t)(label - entry));
        return str_format("%s%.*s%s", is_usual_prefix(prefix) ? prefix : mask_words(prefix),
                          (int)(text - label), label, mask_labelled(label, text));
    }
    /* libpq's excerpt of a statement may start within a literal. */
    if (str_starts_with(entry, "LINE "))
        return str_format("%.*s: " PRIVACY_MASK, 5 + (int)strspn(entry + 5, DIGITS), entry);
    char *trap = mask_trap(entry);
    if (trap != NULL)
        return trap;
    const size_t place = strcspn(entry, SPACES);
    char *prefix = str_copy_bytes(entry, place + (entry[place] == ' '));
    const bool placed = strstr(prefix, ".sql:") != NULL && is_usual_prefix(prefix);
    return str_format("%s%s", placed ? prefix : "",
                      mask_message(entry + (placed ? strlen(prefix) : 0)));
}

/* In a server's log, an entry's later lines begin with a tab. */
char *mask_log(const char *log)
{
    Text out = {0};
    while (*log != '\0') {
        size_t length = strcspn(log, "\n");
        while (log[length] == '\n' && log[length + 1] == '\t')
            length += 1 + strcspn(log + length + 1, "\n");
        const char *entry = str_copy_bytes(log, length);
        if (!str_equal(str_trimmed(entry), "^")) /* which points into the excerpt */
            text_addf(&out, "%s%s", mask_entry(entry), log[length] == '\n' ? "\n" : "");
        log += length + (log[length] == '\n');
    }
    return text_take(&out);
}
