#include "replay/log_reader.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/lines.h"
#include "base/mem.h"
#include "base/number.h"

#define LONGEST_ENTRY (64 * MEGABYTE)
/* Before the first entry, as the end of one that was cut. */
#define MOST_SKIPPED_BYTES (4 * MEGABYTE)
#define SEVERITIES "LOG ERROR FATAL PANIC WARNING NOTICE INFO DEBUG"
#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"

typedef struct Reader Reader;
typedef bool LineTaker(Reader *reader, const char *line, Error *err);

struct Reader {
    const char *path;
    LogVisitor *visit;
    void *context;
    LineTaker *take; /* NULL until the format is known */
    int64_t line_number;
    int64_t skipped_bytes;
    LogEntry entry;
    /* In csvlog, the lines so far of a record, whose quote may still be open. */
    Text record;
    int64_t record_line;
    bool quoted;
    /* In stderr, the field that a line which starts with a tab goes on with, or NULL. */
    Text *continued;
    bool pending; /* whether `entry` has yet to be visited */
};

static bool fail_as_damaged(const Reader *reader, int64_t line, const char *how, Error *err)
{
    return FAIL_HINT(err, ERROR_INPUT,
                     "Copy the log again, or keep only the lines before that one.",
                     "%s:%s: the log is damaged: %s", reader->path, number_int(line).text, how);
}

static bool is_blank(const char *line)
{
    return line[strspn(line, " \t\r\n")] == '\0';
}

static bool take_json(Reader *reader, const char *line, Error *err)
{
    if (log_entry_from_json(&reader->entry, line))
        return reader->visit(reader->context, &reader->entry, err);
    return is_blank(line) ||
           fail_as_damaged(reader, reader->line_number, "this is no entry of jsonlog", err);
}

static bool take_csv(Reader *reader, const char *line, Error *err)
{
    if (reader->record.length == 0 && is_blank(line))
        return true;
    if (reader->record.length == 0)
        reader->record_line = reader->line_number;
    text_add(&reader->record, line);
    for (const char *at = line; (at = strchr(at, '"')) != NULL; at++)
        reader->quoted = !reader->quoted;
    if (reader->quoted && reader->record.length <= LONGEST_ENTRY)
        return true;
    const bool whole = log_entry_from_csv(&reader->entry, text_string(&reader->record));
    text_clear(&reader->record);
    return whole ? reader->visit(reader->context, &reader->entry, err)
                 : fail_as_damaged(reader, reader->record_line, "this is no record of csvlog", err);
}

/* A line of stderr is PREFIX, a word in capitals, a colon, two spaces and the text. */
typedef struct {
    size_t prefix_length;
    char word[16];
    const char *text;
} Heading;

static bool find_heading(const char *line, Heading *heading)
{
    for (const char *colon = line; (colon = strstr(colon, ":  ")) != NULL; colon++) {
        const char *start = colon;
        while (start > line && colon - start < (ptrdiff_t)sizeof heading->word - 1 &&
               isupper((unsigned char)start[-1]))
            start--;
        /* The prefix may end in capitals of its own. */
        for (; start < colon; start++) {
            *heading = (Heading){.prefix_length = (size_t)(start - line), .text = colon + 3};
            memcpy(heading->word, start, (size_t)(colon - start));
            if (str_is_among(heading->word,
                             SEVERITIES " DETAIL HINT QUERY CONTEXT LOCATION STATEMENT"))
                return true;
        }
    }
    return false;
}

/* log_line_prefix is not known. It may have %c anywhere, and these are the usual ways with %p. */
static void find_session(const char *line, size_t length, Text *session)
{
    static const char *const leads[] = {"[", "pid=", "pid:", "pid ", "(", " "};
    for (const char *dot = line; (dot = strchr(dot, '.')) != NULL && dot < line + length; dot++) {
        if (dot - line >= 8 && strspn(dot - 8, HEX_DIGITS) == 8 &&
            strspn(dot + 1, HEX_DIGITS) > 0 &&
            (dot - line == 8 || !isalnum((unsigned char)dot[-9]))) {
            text_add_bytes(session, dot - 8, 9 + strspn(dot + 1, HEX_DIGITS));
            return;
        }
    }
    for (size_t i = 0; i < COUNT_OF(leads); i++) {
        for (const char *at = line; (at = strstr(at, leads[i])) != NULL && at < line + length;) {
            at += strlen(leads[i]);
            const size_t size = strspn(at, DIGITS);
            /* A date in brackets has a second dash. */
            const bool date =
                at[size] == '-' && at[size + 1 + strspn(at + size + 1, DIGITS)] == '-';
            if (size > 0 && !date && strchr(i < 4 ? "]), -:" : "]), ", at[size]) != NULL) {
                text_add_bytes(session, at, size);
                return;
            }
        }
    }
}

static bool visit_pending(Reader *reader, Error *err)
{
    const bool pending = reader->pending;
    reader->pending = false;
    return !pending || reader->visit(reader->context, &reader->entry, err);
}

/* Lines with no heading are other programs' output, as an archive_command's. */
static bool take_stderr(Reader *reader, const char *line, Error *err)
{
    Text *fields = reader->entry.fields;
    Heading heading = {.text = line + 1};
    if (line[0] == '\t' && reader->continued != NULL) {
        text_add_char(reader->continued, '\n');
    } else if (line[0] == '\t' || !find_heading(line, &heading)) {
        reader->continued = NULL;
    } else if (str_is_among(heading.word, SEVERITIES)) {
        if (!visit_pending(reader, err))
            return false;
        log_entry_clear(&reader->entry);
        reader->pending = true;
        reader->continued = &fields[FIELD_MESSAGE];
        text_add(&fields[FIELD_SEVERITY], heading.word);
        find_session(line, heading.prefix_length, &fields[FIELD_SESSION]);
        /* log_error_verbosity = verbose puts the SQLSTATE first. */
        if (str_starts_with(heading.text, "00000: "))
            heading.text += strlen("00000: ");
    } else {
        reader->continued = str_equal(heading.word, "DETAIL")      ? &fields[FIELD_DETAIL]
                            : str_equal(heading.word, "STATEMENT") ? &fields[FIELD_STATEMENT]
                                                                   : NULL;
        if (reader->continued != NULL)
            text_clear(reader->continued);
    }
    if (reader->continued == NULL)
        return true;
    text_add_bytes(reader->continued, heading.text, strcspn(heading.text, "\n"));
    return reader->continued->length <= LONGEST_ENTRY ||
           fail_as_damaged(reader, reader->line_number, "this entry has no end", err);
}

static bool has_csv_severity(const char *line)
{
    List words = {0};
    list_add_split(&words, SEVERITIES, " ");
    bool found = false;
    for (size_t i = 0; !found && i < words.count; i++)
        found = strstr(line, str_format(",%s,", words.items[i])) != NULL ||
                strstr(line, str_format(",\"%s\",", words.items[i])) != NULL;
    return found;
}

static LineTaker *format_of(Reader *reader, const char *line)
{
    Heading heading;
    if (log_entry_from_json(&reader->entry, line) && reader->entry.fields[FIELD_MESSAGE].length > 0)
        return take_json;
    if (log_entry_starts_csv(line) && has_csv_severity(line))
        return take_csv;
    return line[0] != '\t' && find_heading(line, &heading) ? take_stderr : NULL;
}

static bool fail_as_no_log(const Reader *reader, Error *err)
{
    return FAIL_HINT(err, ERROR_INPUT,
                     "It reads csvlog, jsonlog and stderr, with lc_messages in English.",
                     "\"%s\" is not a log of PostgreSQL", reader->path);
}

static bool take_line(Reader *reader, const Text *line, Error *err)
{
    const char *text = text_string(line);
    if (strlen(text) < line->length || line->length > LONGEST_ENTRY)
        return reader->take == NULL
                   ? fail_as_no_log(reader, err)
                   : fail_as_damaged(reader, reader->line_number,
                                     line->length > LONGEST_ENTRY ? "this line has no end"
                                                                  : "this line has a NUL byte",
                                     err);
    reader->take = reader->take != NULL ? reader->take : format_of(reader, text);
    if (reader->take != NULL)
        return reader->take(reader, text, err);
    reader->skipped_bytes += is_blank(text) ? 0 : (int64_t)line->length;
    return reader->skipped_bytes <= MOST_SKIPPED_BYTES || fail_as_no_log(reader, err);
}

/* A last line may lack its end because an editor took that off, and be whole all the same. */
static bool is_cut(Reader *reader, const Text *line)
{
    const char *text = text_string(line);
    if (str_ends_with(text, "\n") || strlen(text) < line->length || line->length > LONGEST_ENTRY)
        return false;
    if (reader->take == take_csv)
        return !log_entry_from_csv(&reader->entry,
                                   str_format("%s%s", text_string(&reader->record), text));
    return reader->take == take_stderr || !log_entry_from_json(&reader->entry, text);
}

bool log_read(const char *path, LogVisitor *visit, void *context, List *warnings, Error *err)
{
    if (file_is_folder(path))
        return FAIL_HINT(err, ERROR_INPUT, "Name one file. cat joins several into one.",
                         "the log \"%s\" is a folder", path);
    Reader reader = {.path = path, .visit = visit, .context = context};
    const List decompressor = lines_decompressor(path);
    Lines lines;
    bool ok = lines_open(&lines, path, &decompressor, err);
    bool cut = false;
    lines.longest = LONGEST_ENTRY;
    while (ok && lines_next(&lines)) {
        reader.line_number++;
        cut = is_cut(&reader, &lines.line);
        ok = interrupt_check(err) && (cut || take_line(&reader, &lines.line, err));
    }
    Error later;
    ok = lines_close(&lines, path, ok ? err : &later) && ok &&
         (reader.take != NULL || fail_as_no_log(&reader, err));
    /* In stderr, the line that is cut may have been part of the last entry. */
    ok = ok && (cut || visit_pending(&reader, err));

    if (ok && reader.skipped_bytes > 0)
        list_add_owned(
            warnings,
            str_format("%s begins in the middle of an entry, which is left out", path_name(path)));
    if (ok && (cut || reader.record.length > 0))
        list_add_owned(warnings,
                       str_format("%s is cut short at line %s, and its last entry is left out",
                                  path_name(path), number_int(reader.line_number).text));
    return ok;
}
