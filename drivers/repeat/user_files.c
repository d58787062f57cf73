#include "repeat/user_files.h"

#include <string.h>
#include <sys/stat.h>

#include "base/arena.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/number.h"
#include "dataset/sql_mask.h"

/* A larger file of rows is no attachment. */
#define MOST_COPIED_BYTES (64 * MEGABYTE)

/* One file on its way into repeat/. */
typedef struct {
    const Setup *setup; /* NULL for a pgbench script */
    const SetupCopy *copy;
    SetupReader reader;
    FILE *target;
    FILE *edits; /* for a dump */
    Cksum original;
    Cksum written;
    bool masked; /* whether the copy would run otherwise than the original */
    Text lines;  /* as psql is to run them, since the last piece that ended a line */
    bool edited; /* whether they differ from the original's */
} Copying;

static char *data_file_name(const Setup *setup, const SetupCopy *copy, const char *path)
{
    size_t index = 0;
    while (index < setup->data_files.count && !str_equal(setup->data_files.items[index], path))
        index++;
    return repeat_file_name(str_format("%s%s", copy->prefix, "-rows"), index + 1, path_stem(path),
                            "dat");
}

static bool rewrite(const Copying *copying, Text *out)
{
    if (copying->setup == NULL)
        return false;
    const SetupReader *reader = &copying->reader;
    PsqlWord word;
    const char *data = setup_reader_copied(reader, &word);
    if (data == NULL)
        return setup_copy_rewrite(copying->setup, copying->copy, reader, out);
    text_addf(out, "%.*s'%s'%s", (int)(word.start - reader->piece), reader->piece,
              data_file_name(copying->setup, copying->copy, data), word.start + word.length);
    return true;
}

/* A rewritten piece has as many lines as it had. */
static void note_edits(Copying *copying, const char *piece, bool edited)
{
    text_add(&copying->lines, piece);
    copying->edited = copying->edited || edited;
    const PsqlReader *psql = &copying->reader.psql;
    if (psql->taken < psql->lines.line.length)
        return;
    const char *lines = text_string(&copying->lines);
    int64_t number = psql->line_number;
    for (const char *at = lines; copying->edited && *at != '\0' && at[1] != '\0'; at++)
        number -= *at == '\n';
    for (; copying->edited && number <= psql->line_number; number++) {
        const size_t length = strcspn(lines, "\n");
        fprintf(copying->edits, "%s %.*s\n", number_int(number).text, (int)length, lines);
        lines += length + (lines[length] != '\0');
    }
    text_clear(&copying->lines);
    copying->edited = false;
}

static bool is_blank(const char *text)
{
    return text[strspn(text, " \t\r\n")] == '\0';
}

/* What is left of a piece of a dump that stays as it is. */
static void mask_dumped(Copying *copying, Text *out)
{
    const SetupReader *reader = &copying->reader;
    PsqlWord first = {.start = reader->piece};
    if (reader->psql.in_copy || !psql_next_word(&first) || psql_word_is(first, "comment"))
        return;
    if (dump_is_preamble(reader->piece))
        text_add(out, reader->piece);
    else if (sql_mask_strings(reader->psql.kind, reader->piece, out))
        copying->masked = true;
}

static void copy_piece(Copying *copying)
{
    const SetupReader *reader = &copying->reader;
    const bool dumped = reader->file->has_dump;
    Text rewritten = {0};
    Text out = {0};
    const bool edited = rewrite(copying, &rewritten);
    const char *piece = edited ? text_string(&rewritten) : reader->piece;
    if (!dumped || edited)
        copying->masked = sql_mask_credentials(reader->psql.kind, piece, &out) || copying->masked;
    else
        mask_dumped(copying, &out);
    if (dumped)
        note_edits(copying, edited ? text_string(&out) : piece, edited);
    if (dumped && is_blank(text_string(&out)))
        return;
    cksum_add(&copying->written, text_string(&out), out.length);
    fwrite(text_string(&out), 1, out.length, copying->target);
}

static bool copy_pieces(Copying *copying, const SetupFile *file, Error *err)
{
    SetupReader *reader = &copying->reader;
    const bool ok = setup_reader_open(reader, file, err);
    bool ended = true;
    text_add(&copying->lines, " "); /* so that it does not belong to a piece's arena */
    text_clear(&copying->lines);
    while (ok && setup_reader_next(reader)) {
        const Text *piece = &reader->psql.piece;
        if (setup_reader_at_new_key(reader))
            cksum_add(&copying->original, "\n", 1);
        else
            cksum_add(&copying->original, piece->data, piece->length);
        ended = piece->data[piece->length - 1] == '\n';
        if (file->has_dump && (reader->psql.kind == PIECE_DATA || dump_holds_rows(reader->piece))) {
            copying->masked = copying->masked || !str_equal(reader->piece, "\\.\n");
            continue;
        }
        Arena *arena = arena_begin();
        copy_piece(copying);
        arena_end(arena);
    }
    cksum_add(&copying->original, "\n", ended ? 0 : 1); /* as awk does */
    return setup_reader_close(reader, ok, err);
}

static char *shell_check(const char *function, const char *file, const char *more)
{
    Text check = {0};
    text_addf(&check, "%s ", function);
    text_add_shell_word(&check, str_format("./%s", file));
    text_addf(&check, " %s", more);
    return text_take(&check);
}

static char *copy_request(RepeatFolder *folder, const char *path)
{
    const char *original = repeat_folder_original(folder, path);
    return str_format("Copy %s into this folder%s%s.", path_name(path),
                      str_equal(original, path_name(path)) ? "" : " as ",
                      str_equal(original, path_name(path)) ? "" : original);
}

static void ask_for(RepeatFolder *folder, const Copying *copying, const SetupFile *file,
                    const char *name)
{
    const Cksum *sum = file->has_dump ? &copying->original : &copying->written;
    const Label crc = number_int(cksum_value(sum));
    const char *unpacker = file->archive              ? "archive_as_sql"
                           : file->unpacker.count > 0 ? list_join(&file->unpacker, " ")
                                                      : "plain_text";
    if (file->has_dump)
        repeat_folder_need(folder,
                           shell_check("put_back_dump", repeat_folder_original(folder, file->path),
                                       str_format("%s %s '%s'", crc.text, name, unpacker)),
                           str_format("%s %s has its definitions, without its rows and strings.",
                                      copy_request(folder, file->path), name));
    else
        repeat_folder_need(folder, shell_check("put_back_values", name, crc.text),
                           str_format("Type in the values that *** stands for in %s.", name));
}

static FILE *create(const char *path, Error *err)
{
    FILE *stream = fopen(path, "wb");
    if (stream == NULL)
        error_set_errno(err, "could not write \"%s\"", path);
    return stream;
}

static bool save_file(RepeatFolder *folder, Copying copying, const SetupFile *file,
                      const char *name, Error *err)
{
    const char *path = path_join(folder->path, name);
    const char *edits = str_format("%s.edits", path);
    bool ok = (copying.target = create(path, err)) != NULL &&
              (!file->has_dump || (copying.edits = create(edits, err)) != NULL) &&
              copy_pieces(&copying, file, err);
    ok = (copying.target == NULL || file_close_written(copying.target, path, err)) && ok;
    ok = (copying.edits == NULL || file_close_written(copying.edits, edits, err)) && ok;
    if (copying.masked)
        ask_for(folder, &copying, file, name);
    else
        remove(edits);
    return ok;
}

/* Rows that are loaded into a dump's tables are as private as its own. */
static bool save_data_file(RepeatFolder *folder, const char *path, const char *name, bool private,
                           Error *err)
{
    struct stat status;
    if (private || stat(path, &status) != 0 || status.st_size > MOST_COPIED_BYTES) {
        repeat_folder_need(
            folder, shell_check("put_back_rows", repeat_folder_original(folder, path), name),
            str_format("%s It has the rows of %s.", copy_request(folder, path), name));
        return true;
    }
    Text rows = {0};
    const bool ok = file_read(path, MOST_COPIED_BYTES, &rows, err) &&
                    file_write(path_join(folder->path, name), text_string(&rows), rows.length, err);
    text_free(&rows);
    return ok;
}

bool user_files_save(RepeatFolder *folder, const Setup *setup, const SetupCopy *copy,
                     const char *first, Error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < setup->count; i++)
        ok = save_file(folder, (Copying){.setup = setup, .copy = copy}, setup->files[i],
                       i == 0 && first != NULL ? first : setup_copy_name(setup, copy, i), err);
    for (size_t i = 0; ok && i < setup->data_files.count; i++) {
        const char *path = setup->data_files.items[i];
        ok = save_data_file(folder, path, data_file_name(setup, copy, path), setup->has_dump, err);
    }
    return ok;
}

bool user_files_save_script(RepeatFolder *folder, const char *name, const char *text, Error *err)
{
    const SetupFile file = {.path = str_copy(name), .text = str_copy(text)};
    return save_file(folder, (Copying){0}, &file, name, err);
}
