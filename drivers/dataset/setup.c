#include "dataset/setup.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "dataset/psql_reader.h"

#define NO_FILE SIZE_MAX

/* A reader that knows when it has come to a dump. */
typedef struct {
    PsqlReader psql;
    const char *piece;
    bool in_dump;
    bool of_cluster; /* pg_dumpall's output creates its own roles and databases */
} SetupReader;

static bool reader_open(SetupReader *reader, const SetupFile *file, Error *err)
{
    *reader = (SetupReader){0};
    /* Some systems refuse an empty buffer. */
    reader->psql.file = file->text == NULL      ? fopen(file->path, "rb")
                        : file->text[0] == '\0' ? fopen("/dev/null", "rb")
                                                : fmemopen(file->text, strlen(file->text), "r");
    return reader->psql.file != NULL || FAIL_ERRNO(err, "could not open \"%s\"", file->path);
}

static bool reader_next(SetupReader *reader)
{
    if (interrupt_pending() || !psql_reader_next(&reader->psql))
        return false;
    reader->piece = text_string(&reader->psql.piece);
    if (reader->psql.kind == PIECE_SQL) {
        reader->of_cluster = reader->of_cluster || str_equal(reader->piece, DUMP_CLUSTER_TITLE);
        if (str_equal(reader->piece, DUMP_TITLE))
            reader->in_dump = !reader->of_cluster;
        else if (str_equal(reader->piece, "-- PostgreSQL database dump complete\n"))
            reader->in_dump = false;
    }
    return true;
}

static bool reader_close(SetupReader *reader, const char *path, bool ok, Error *err)
{
    ok = ok && interrupt_check(err) &&
         (!ferror(reader->psql.file) || FAIL_ERRNO(err, "could not read \"%s\"", path));
    psql_reader_close(&reader->psql);
    return ok;
}

/* Whether the piece is a backslash command with one of those names. */
static bool is_command(const SetupReader *reader, const char *names)
{
    if (reader->psql.kind != PIECE_COMMAND)
        return false;
    char *name = str_copy_bytes(reader->piece + 1, strcspn(reader->piece + 1, " \t\n\\"));
    const bool found = name[0] != '\0' && str_has_word(names, name);
    free(name);
    return found;
}

/* The caller's real path of the file that the piece includes, or NULL if it cannot be told. */
static char *included_path(const SetupReader *reader, const SetupFile *file)
{
    if (!is_command(reader, "i include ir include_relative"))
        return NULL;
    char *word = str_trimmed(reader->piece + strcspn(reader->piece, " \t\n"));
    for (size_t length = strlen(word); length > 0 && word[length - 1] == ';';)
        word[--length] = '\0';
    const bool plain = strpbrk(word, word[0] == '\'' ? "\\" : " \t:`'\"\\") == NULL;
    char *name = psql_unquoted(word);
    char *folder =
        is_command(reader, "i include") ? str_copy(file->folder) : path_folder(file->path);
    char *path = name[0] == '/' || name[0] == '~' ? path_absolute(name) : path_join(folder, name);
    char real[PATH_MAX];
    const bool found = plain && realpath(path, real) != NULL && !file_is_folder(real);
    free(path);
    free(folder);
    free(name);
    free(word);
    return found ? str_copy(real) : NULL;
}

static size_t find_included(const Setup *setup, const char *path, const char *folder)
{
    for (size_t i = 0; path != NULL && i < setup->count; i++) {
        const SetupFile *file = &setup->files[i];
        if (!file->given && str_equal(file->path, path) && str_equal(file->folder, folder))
            return i;
    }
    return NO_FILE;
}

/* A dump's strings may hold any bytes, so it is cleaned only if an editor or a shell changed it. */
static bool load_text(SetupFile *file, Error *err)
{
    char head[512] = {0};
    size_t length = 0;
    struct stat status;
    FILE *stream =
        stat(file->path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(file->path, "rb") : NULL;
    if (stream != NULL) {
        length = fread(head, 1, sizeof head - 1, stream);
        fclose(stream);
    }
    if (file_is_folder(file->path))
        return FAIL_HINT(err, ERROR_INPUT,
                         "If pg_dump made it, turn it into SQL with pg_restore -f dump.sql FOLDER.",
                         "the setup \"%s\" is a folder", file->path);
    return str_starts_with(head, "--\n" DUMP_TITLE) ||
           str_starts_with(head, "--\n" DUMP_CLUSTER_TITLE) ||
           (dump_check_format(file->path, head, length, err) &&
            (file->text = file_read_text(file->path, SETUP_MAX_BYTES, err)) != NULL);
}

/* pg_dump writes only constants, so these were added to a dump by hand. */
static bool computes_rows(const char *piece)
{
    if (str_starts_with(piece, "UPDATE "))
        return true;
    List words = {0};
    if (str_starts_with(piece, "INSERT INTO "))
        psql_split_words(piece, &words);
    bool in_values = false;
    bool computes = false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        computes =
            computes || (in_values && isalpha((unsigned char)word[0]) &&
                         !str_has_word("NULL DEFAULT true false B ON CONFLICT DO NOTHING", word));
        in_values = in_values || str_equal(word, "VALUES");
    }
    computes = computes || (words.count > 0 && !in_values);
    list_free(&words);
    return computes;
}

static void note_piece(Setup *setup, const SetupReader *reader)
{
    const char *piece = reader->piece;
    if (reader->psql.kind == PIECE_DATA || is_command(reader, "restrict unrestrict"))
        return;
    const bool blank = piece[strspn(piece, " \t\n")] == '\0' || str_starts_with(piece, "--");
    if (!reader->in_dump || computes_rows(piece)) {
        setup->only_dumps = setup->only_dumps && blank;
        text_add(&setup->sql, piece);
    } else if (!blank && !str_starts_with(piece, "INSERT INTO ") &&
               !str_starts_with(piece, "SELECT pg_catalog.lowrite(")) {
        dump_note_needs(piece, &setup->needs);
        text_add(&setup->sql, dump_adapt(piece, false));
    }
}

static bool read_file(Setup *setup, const char *path, const char *folder, bool given, Error *err);

/* NOLINTNEXTLINE(misc-no-recursion): a file that is being read is not read again */
static bool follow(Setup *setup, size_t index, const SetupReader *reader, bool *moved, Error *err)
{
    char *path = *moved ? NULL : included_path(reader, &setup->files[index]);
    const char *folder = setup->files[index].folder;
    size_t target = find_included(setup, path, folder);
    bool ok = true;
    if (path != NULL && target == NO_FILE) {
        target = setup->count;
        ok = read_file(setup, path, folder, false, err);
    }
    free(path);
    if (target != NO_FILE && !setup->files[target].opaque)
        return ok;
    note_piece(setup, reader);
    *moved = *moved || is_command(reader, "cd");
    for (const char *at = reader->piece; reader->psql.kind == PIECE_COMMAND && *at != '\0'; at++) {
        if (str_starts_with(at, "\\i ") || str_starts_with(at, "\\ir ") ||
            str_starts_with(at, "\\include"))
            setup->files[index].opaque = true;
    }
    return ok;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool read_file(Setup *setup, const char *path, const char *folder, bool given, Error *err)
{
    const size_t index = setup->count;
    SetupFile *file = MEM_PUSH(setup->files, setup->count);
    *file = (SetupFile){.path = str_copy(path), .folder = str_copy(folder), .given = given};
    if (!load_text(file, err))
        return false;
    if (given && file->text != NULL && file->text[strspn(file->text, " \t\n")] == '\0')
        return FAIL_HINT(err, ERROR_INPUT, "It should create the tables that the script uses.",
                         "the setup file \"%s\" is empty", path);
    SetupReader reader;
    bool ok = reader_open(&reader, file, err);
    bool moved = false;
    bool restricted = false;
    while (ok && reader_next(&reader)) {
        if (is_command(&reader, "restrict unrestrict"))
            restricted = is_command(&reader, "restrict");
        setup->digest = digest_bytes(setup->digest, reader.piece, reader.psql.piece.length);
        ok = follow(setup, index, &reader, &moved, err);
    }
    /* psql would take the end of the file for the end of the rows. */
    if (ok && (restricted || (reader.in_dump && reader.psql.in_copy)) && !interrupt_pending())
        ok = FAIL_HINT(err, ERROR_INPUT, "Dump it or copy it again.",
                       "the dump \"%s\" is cut short", path);
    setup->digest = digest_string(setup->digest, "");
    text_add(&setup->sql, "\n;\n");
    return reader_close(&reader, path, ok, err);
}

/* A role that a setup creates must not be there already. */
static void forget_created_roles(Setup *setup)
{
    List words = {0};
    List missing = {0};
    List created = {0};
    if (setup->needs.roles.count > 0 && !setup->only_dumps)
        psql_split_words(text_string(&setup->sql), &words);
    for (size_t i = 2; i < words.count; i++) {
        if (!str_has_word("create", words.items[i - 2]) ||
            !str_has_word("role user group", words.items[i - 1]))
            continue;
        char *name = psql_unquoted(words.items[i]);
        for (char *at = name; words.items[i][0] != '"' && *at != '\0'; at++)
            *at = (char)tolower((unsigned char)*at);
        list_add_owned(&created, name);
    }
    for (size_t i = 0; i < setup->needs.roles.count; i++) {
        if (!list_has(&created, setup->needs.roles.items[i]))
            list_add(&missing, setup->needs.roles.items[i]);
    }
    list_free(&setup->needs.roles);
    setup->needs.roles = missing;
    list_free(&created);
    list_free(&words);
}

Setup *setup_read(const List *paths, Error *err)
{
    Setup *setup = mem_alloc(1, sizeof *setup);
    *setup = (Setup){.only_dumps = true, .digest = DIGEST_START, .holders = 1};
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++) {
        char *folder = path_folder(paths->items[i]);
        ok = read_file(setup, paths->items[i], folder, true, err);
        free(folder);
    }
    if (ok) {
        forget_created_roles(setup);
        return setup;
    }
    setup_release(setup);
    return NULL;
}

Setup *setup_hold(Setup *setup)
{
    if (setup != NULL)
        setup->holders++;
    return setup;
}

void setup_release(Setup *setup)
{
    if (setup == NULL || --setup->holders > 0)
        return;
    for (size_t i = 0; i < setup->count; i++) {
        free(setup->files[i].path);
        free(setup->files[i].folder);
        free(setup->files[i].text);
    }
    free(setup->files);
    text_free(&setup->sql);
    dump_needs_free(&setup->needs);
    free(setup);
}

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
    char *stem = path_stem(setup->files[file].path);
    for (char *at = stem; *at != '\0'; at++)
        *at = isalnum((unsigned char)*at) || *at == '-' ? *at : '_';
    char *name = str_format("%s%s%s%zu-%.60s.sql", copy->relative ? "" : copy->folder,
                            copy->relative ? "" : "/", copy->prefix, file + 1, stem);
    free(stem);
    return name;
}

/* Before 16, psql cannot tell that a shell command failed, so the shell ends it. */
static void add_shell_command(Text *out, const SetupReader *reader, const SetupFile *file)
{
    char *command = str_trimmed(reader->piece + 2);
    char *message = str_format("%s:%s: ERROR:  the shell command failed", path_name(file->path),
                               number_int(reader->psql.line_number).text);
    text_add(out, "\\setenv PGDATABASE :DBNAME \\\\ \\! sh -c ");
    text_add_shell_word(out, command);
    text_add(out, " </dev/null || { echo ");
    text_add_shell_word(out, message);
    text_add(out, " with status $? >&2; kill $PPID; }\n");
    free(message);
    free(command);
}

/* Gives false if the piece stays as it is. */
static bool rewrite(const Setup *setup, const SetupCopy *copy, const SetupFile *file,
                    const SetupReader *reader, Text *out)
{
    if (reader->psql.kind == PIECE_DATA)
        return false;
    char *path = included_path(reader, file);
    const size_t target = find_included(setup, path, file->folder);
    free(path);
    if (target != NO_FILE && !setup->files[target].opaque) {
        char *name = setup_copy_name(setup, copy, target);
        text_add(out, "\\ir ");
        setup_add_psql_word(out, name);
        text_add_char(out, '\n');
        free(name);
        return true;
    }
    if (reader->psql.kind == PIECE_COMMAND && reader->piece[1] == '!') {
        add_shell_command(out, reader, file);
        return true;
    }
    const char *adapted = is_command(reader, "restrict unrestrict")
                              ? (copy->restricts ? reader->piece : "")
                          : reader->in_dump ? dump_adapt(reader->piece, copy->own_cluster)
                                            : reader->piece;
    if (adapted == reader->piece)
        return false;
    text_add(out, adapted);
    for (const char *at = reader->piece; adapted[0] == '\0' && *at != '\0'; at++)
        text_add(out, *at == '\n' ? "\n" : "");
    return true;
}

static bool copy_file(const Setup *setup, const SetupCopy *copy, size_t index, Error *err)
{
    const SetupFile *file = &setup->files[index];
    char *name = setup_copy_name(setup, copy, index);
    char *path = path_join(copy->folder, path_name(name));
    FILE *target = fopen(path, "wb");
    SetupReader reader = {0};
    bool ok = (target != NULL || FAIL_ERRNO(err, "could not write \"%s\"", path)) &&
              reader_open(&reader, file, err);
    Text changed = {0};
    while (ok && reader_next(&reader)) {
        text_clear(&changed);
        const Text *out =
            rewrite(setup, copy, file, &reader, &changed) ? &changed : &reader.psql.piece;
        ok = fwrite(text_string(out), 1, out->length, target) == out->length ||
             FAIL_ERRNO(err, "could not write \"%s\"", path);
    }
    ok = reader_close(&reader, file->path, ok, err);
    if (target != NULL && fclose(target) != 0 && ok)
        ok = FAIL_ERRNO(err, "could not write \"%s\"", path);
    text_free(&changed);
    free(path);
    free(name);
    return ok;
}

bool setup_copy(const Setup *setup, const SetupCopy *copy, Error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < setup->count; i++)
        ok = copy_file(setup, copy, i, err);
    return ok;
}
