#include "dataset/setup_copy.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/number.h"

void setup_add_psql_word(Text *text, const char *word)
{
    text_add_char(text, '\'');
    for (; *word != '\0'; word++) {
        if (*word == '\'' || *word == '\\')
            text_add_char(text, *word);
        if (*word == '\n')
            text_add(text, "\\n");
        else
            text_add_char(text, *word);
    }
    text_add_char(text, '\'');
}

char *setup_copy_name(const Setup *setup, const SetupCopy *copy, size_t file)
{
    char *stem = path_stem(setup->files[file]->path);
    for (char *at = stem; *at != '\0'; at++)
        *at = isalnum((unsigned char)*at) || *at == '-' ? *at : '_';
    return str_format("%s%s%s%zu-%.60s.sql", copy->relative ? "" : copy->folder,
                      copy->relative ? "" : "/", copy->prefix, file + 1, stem);
}

char *setup_copy_name_originals(const Setup *setup, const SetupCopy *copy, const char *output)
{
    char *named = str_copy(output);
    for (size_t i = 0; i < setup->count; i++)
        named = str_replaced(named, str_format("psql:%s", setup_copy_name(setup, copy, i)),
                             setup->files[i]->path);
    return named;
}

/* The shell command that the piece runs, as in "\! ls" or "\g | gzip", or NULL. */
static const char *shell_command(const SetupReader *reader)
{
    if (reader->psql.kind != PIECE_COMMAND)
        return NULL;
    if (reader->piece[1] == '!')
        return reader->piece + 2;
    const char *pipe = psql_command_pipe(reader->piece);
    return pipe != NULL ? pipe + 1 : NULL;
}

/* psql goes on after a shell command that failed, and before 16 cannot tell. The shell ends it. */
static void add_on_failure(const SetupReader *reader, Text *out)
{
    const char *name = str_replaced(path_name(reader->file->path), "`", "'");
    text_add(out, " || { echo ");
    text_add_shell_word(out, str_format("%s:%s: ERROR:  " SETUP_SHELL_FAILED, name,
                                        number_int(reader->psql.line_number).text));
    text_add(out, " with status $? >&2; kill $PPID; }");
}

static void add_shell_command(const SetupReader *reader, const char *command, Text *out)
{
    text_add(out, "\\setenv PGDATABASE :DBNAME ");
    text_add_bytes(out, reader->piece, (size_t)(command - reader->piece));
    text_add(out, " sh -c ");
    text_add_shell_word(out, str_trimmed(command));
    text_add(out, reader->piece[1] == '!' ? " </dev/null" : "");
    add_on_failure(reader, out);
    text_add_char(out, '\n');
}

/* A file that reads SHELL_ERROR deals with a failure itself. */
static bool add_backquotes(const Setup *setup, const SetupReader *reader, Text *out)
{
    const char *rest = reader->piece;
    const char *open = reader->psql.kind == PIECE_COMMAND ? psql_command_backquote(rest) : NULL;
    if (open == NULL || strstr(text_string(&setup->sql), ":SHELL_E") != NULL)
        return false;
    for (const char *close; open != NULL && (close = strchr(open + 1, '`')) != NULL;) {
        text_addf(out, "%.*s`( %.*s)", (int)(open - rest), rest, (int)(close - open - 1), open + 1);
        add_on_failure(reader, out);
        text_add_char(out, '`');
        rest = close + 1;
        open = psql_next_backquote(rest);
    }
    text_add(out, rest);
    return true;
}

bool setup_copy_rewrite(const Setup *setup, const SetupCopy *copy, const SetupReader *reader,
                        Text *out)
{
    if (reader->psql.kind == PIECE_DATA)
        return false;
    const size_t included = setup_included(setup, reader);
    if (included != SIZE_MAX) {
        text_add(out, "\\ir ");
        setup_add_psql_word(out, setup_copy_name(setup, copy, included));
        text_add_char(out, str_ends_with(reader->piece, "\n") ? '\n' : ' ');
        return true;
    }
    const char *command = shell_command(reader);
    if (command != NULL) {
        add_shell_command(reader, command, out);
        return true;
    }
    if (add_backquotes(setup, reader, out))
        return true;
    const char *adapted = setup_reader_at(reader, "restrict unrestrict")
                              ? (copy->restricts ? reader->piece : "")
                              : dump_adapt(reader->piece, reader->place.part, copy->own_cluster);
    if (adapted == reader->piece)
        return false;
    text_add(out, adapted);
    for (const char *at = reader->piece; adapted[0] == '\0' && *at != '\0'; at++)
        text_add(out, *at == '\n' ? "\n" : "");
    return true;
}

static bool copy_file(const Setup *setup, const SetupCopy *copy, size_t index, Error *err)
{
    const char *path = path_join(copy->folder, path_name(setup_copy_name(setup, copy, index)));
    FILE *target = fopen(path, "wb");
    if (target == NULL)
        return FAIL_ERRNO(err, "could not write \"%s\"", path);
    SetupReader reader;
    bool ok = setup_reader_open(&reader, setup->files[index], err);
    Text changed = {0};
    while (ok && !ferror(target) && setup_reader_next(&reader)) {
        text_clear(&changed);
        const Text *out =
            setup_copy_rewrite(setup, copy, &reader, &changed) ? &changed : &reader.psql.piece;
        fwrite(text_string(out), 1, out->length, target);
    }
    return setup_reader_close(&reader, file_close_written(target, path, err) && ok, err);
}

bool setup_copy(const Setup *setup, const SetupCopy *copy, Error *err)
{
    bool ok = file_make_folders(copy->folder, err);
    for (size_t i = 0; ok && i < setup->count; i++)
        ok = copy_file(setup, copy, i, err);
    return ok;
}
