#include "dataset/setup.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

#include "base/arena.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/mem.h"
#include "dataset/archive.h"
#include "dataset/sql_mask.h"

#define NO_FILE SIZE_MAX

static size_t find_included(const Setup *setup, const char *path, const char *folder)
{
    for (size_t i = 0; path != NULL && i < setup->count; i++) {
        const SetupFile *file = setup->files[i];
        if (!file->given && str_equal(file->path, path) && str_equal(file->folder, folder))
            return i;
    }
    return NO_FILE;
}

size_t setup_included(const Setup *setup, const SetupReader *reader)
{
    const size_t found = find_included(setup, setup_reader_included(reader), reader->file->folder);
    return found != NO_FILE && !setup->files[found]->opaque ? found : NO_FILE;
}

/* A pipe can be read only once, so it is held in memory whatever it has. */
static bool load_text(SetupFile *file, const List *restorers, Error *err)
{
    file->archive = file->given && archive_is_one(file->path);
    if (file->archive)
        return archive_find_restorer(file->path, restorers, &file->unpacker, err);
    if (file_is_folder(file->path))
        return FAIL_HINT(err, ERROR_INPUT, "Name a file, or a folder that pg_dump -Fd made.",
                         "the setup \"%s\" is a folder with no toc.dat", file->path);
    file->unpacker = lines_decompressor(file->path);
    const Text head = file_head(file->path, 4095);
    Error not_text;
    const char *start = file_clean_text(file->path, text_string(&head), head.length, &not_text);
    return file->unpacker.count > 0 || (start != NULL && dump_starts_in(start)) ||
           (file->text = file_read_text(file->path, SETUP_MAX_BYTES, err)) != NULL;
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

/* What a COMMENT says is never run, though it may read as CREATE USER or dblink. */
static bool is_comment_alone(const char *piece)
{
    PsqlWord word = {.start = piece};
    bool more = str_starts_with(piece, "COMMENT ON ");
    while (more && (more = psql_next_word(&word)) && *word.start != ';')
        ;
    return more && !psql_next_word(&word);
}

static void note_piece(Setup *setup, const SetupReader *reader)
{
    const char *piece = reader->piece;
    if (reader->psql.kind == PIECE_DATA || setup_reader_at(reader, "restrict unrestrict"))
        return;
    const bool blank = piece[strspn(piece, " \t\n")] == '\0' || str_starts_with(piece, "--");
    if (reader->place.part == DUMP_OUTSIDE || computes_rows(piece)) {
        setup->only_dumps = setup->only_dumps && blank;
        text_add(&setup->sql, piece);
    } else if (!blank && !dump_holds_rows(piece) && !is_comment_alone(piece)) {
        dump_note_needs(piece, &setup->needs);
        text_add(&setup->sql, dump_adapt(piece, DUMP_BODY, false));
    }
    PsqlWord word;
    const char *data = setup_reader_copied(reader, &word);
    if (data != NULL)
        list_add_once(&setup->data_files, data);
}

static void add_to_digests(Setup *setup, const SetupReader *reader)
{
    const Text *piece = &reader->psql.piece;
    const bool dumped = reader->file->has_dump;
    if (setup_reader_at_new_key(reader))
        return;
    setup->bytes += (int64_t)piece->length;
    setup->digest = digest_bytes(setup->digest, piece->data, piece->length);
    if (reader->psql.kind == PIECE_DATA || (dumped && dump_holds_rows(reader->piece))) {
        setup->public_digest = digest_bytes(setup->public_digest, piece->data, piece->length);
        return;
    }
    Arena *arena = arena_begin();
    Text shown = {0};
    (dumped ? sql_mask_strings : sql_mask_credentials)(reader->psql.kind, reader->piece, &shown);
    setup->public_digest = digest_bytes(setup->public_digest, text_string(&shown), shown.length);
    arena_end(arena);
}

static bool read_file(Setup *setup, SetupFile source, Error *err);

/* NOLINTNEXTLINE(misc-no-recursion): a file that is being read is not read again */
static bool follow(Setup *setup, SetupFile *file, const SetupReader *reader, Error *err)
{
    char *path = setup_reader_included(reader);
    if (path != NULL && find_included(setup, path, file->folder) == NO_FILE &&
        !read_file(setup, (SetupFile){.path = path, .folder = file->folder}, err))
        return false;
    if (path == NULL || setup_included(setup, reader) == NO_FILE) {
        note_piece(setup, reader);
        file->opaque = file->opaque || setup_reader_at(reader, "i include ir include_relative");
    }
    return true;
}

/* What a compressed file holds shows only as it is read. */
static bool check_text(const Setup *setup, const SetupReader *reader, Error *err)
{
    const SetupFile *file = reader->file;
    if (file->unpacker.count > 0 && strlen(reader->piece) < reader->psql.piece.length)
        return FAIL_HINT(err, ERROR_INPUT, "If it is an archive of pg_dump, unpack it first.",
                         "what \"%s\" holds is not SQL", file->path);
    return (int64_t)setup->sql.length <= SETUP_MAX_BYTES ||
           FAIL(err, ERROR_INPUT, "\"%s\" has over %s of SQL beside a dump's rows", file->path,
                number_size(SETUP_MAX_BYTES).text);
}

static bool check_command(const SetupReader *reader, Error *err)
{
    return reader->psql.kind != PIECE_COMMAND || !reader->file->has_dump ||
           dump_allows_command(reader->piece) ||
           FAIL_HINT(err, ERROR_INPUT, "If you mean it to run, put it in a setup file of its own.",
                     "%s:%s: a dump may not use this %.*s, which can reach outside the run",
                     reader->file->path, number_int(reader->psql.line_number).text,
                     (int)(psql_command_arguments(reader->piece) - reader->piece), reader->piece);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool read_file(Setup *setup, SetupFile source, Error *err)
{
    SetupFile *file = mem_alloc(1, sizeof *file);
    *file = source;
    setup->files = mem_grow(setup->files, setup->count, sizeof(SetupFile *));
    setup->files[setup->count++] = file;
    if (file->text == NULL && !load_text(file, &setup->restorers, err))
        return false;
    file->has_dump = file->text == NULL;
    SetupReader reader;
    bool ok = setup_reader_open(&reader, file, err);
    bool restricted = false;
    while (ok && setup_reader_next(&reader)) {
        if (setup_reader_at(&reader, "restrict unrestrict"))
            restricted = setup_reader_at(&reader, "restrict");
        file->has_dump = file->has_dump || reader.place.part != DUMP_OUTSIDE;
        file->has_rows = file->has_rows || reader.psql.kind == PIECE_DATA;
        setup->of_cluster = setup->of_cluster || reader.place.of_cluster;
        add_to_digests(setup, &reader);
        ok = check_text(setup, &reader, err) && check_command(&reader, err) &&
             follow(setup, file, &reader, err);
    }
    /* psql would take the end of the file for the end of the rows. */
    const bool cut = restricted || (reader.place.part != DUMP_OUTSIDE && reader.psql.in_copy);
    setup->has_dump = setup->has_dump || file->has_dump;
    setup->digest = digest_string(setup->digest, "");
    setup->public_digest = digest_string(setup->public_digest, "");
    text_add(&setup->sql, "\n;\n");
    return setup_reader_close(&reader, ok, err) &&
           (!cut || FAIL_HINT(err, ERROR_INPUT, "Dump it or copy it again.",
                              "the dump \"%s\" is cut short", file->path));
}

/* A role that a setup creates must not be there already. */
static void forget_created_roles(Setup *setup)
{
    List words = {0};
    List missing = {0};
    List created = {0};
    if (setup->needs.roles.count > 0 && (!setup->only_dumps || setup->of_cluster))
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
    setup->needs.roles = missing;
}

static Setup *setup_new(void)
{
    Setup *setup = mem_alloc(1, sizeof *setup);
    *setup = (Setup){.only_dumps = true, .digest = DIGEST_START, .public_digest = DIGEST_START};
    return setup;
}

static SetupFile given_file(const char *path)
{
    return (SetupFile){.path = str_copy(path), .folder = path_folder(path), .given = true};
}

Setup *setup_read(const List *paths, const List *restorers, Error *err)
{
    Setup *setup = setup_new();
    setup->restorers = *restorers;
    for (size_t i = 0; i < paths->count; i++) {
        const size_t index = setup->count;
        if (!read_file(setup, given_file(paths->items[i]), err))
            return NULL;
        const char *text = setup->files[index]->text;
        if (text != NULL && text[strspn(text, " \t\n")] == '\0') {
            error_set(err, ERROR_INPUT, "the setup file \"%s\" is empty", paths->items[i]);
            error_hint(err, "It should create the tables that the script uses.");
            return NULL;
        }
    }
    /* Beside a dump, such rows were most likely cut out of another. */
    for (size_t i = 0; setup->has_dump && i < setup->count; i++)
        setup->files[i]->has_dump = setup->files[i]->has_dump || setup->files[i]->has_rows;
    forget_created_roles(setup);
    return setup;
}

Setup *setup_from_text(const char *path, const char *text, Error *err)
{
    Setup *setup = setup_new();
    SetupFile file = given_file(path);
    file.text = str_copy(text);
    return read_file(setup, file, err) ? setup : NULL;
}
