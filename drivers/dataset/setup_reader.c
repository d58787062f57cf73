#include "dataset/setup_reader.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/interrupt.h"

bool setup_reader_open(SetupReader *reader, const SetupFile *file, Error *err)
{
    *reader = (SetupReader){.file = file};
    if (file->text == NULL)
        return lines_open(&reader->psql.lines, file->path, &file->unpacker, err);
    /* Some systems refuse an empty buffer. */
    FILE *stream = file->text[0] == '\0' ? fopen("/dev/null", "rb")
                                         : fmemopen(file->text, strlen(file->text), "r");
    reader->psql.lines.file = stream;
    return stream != NULL || FAIL_ERRNO(err, "could not open \"%s\"", file->path);
}

bool setup_reader_next(SetupReader *reader)
{
    if (interrupt_pending() || !psql_reader_next(&reader->psql))
        return false;
    reader->piece = text_string(&reader->psql.piece);
    if (reader->psql.kind == PIECE_SQL)
        dump_follow(&reader->place, reader->piece);
    reader->moved = reader->moved || setup_reader_at(reader, "cd");
    return true;
}

bool setup_reader_close(SetupReader *reader, bool ok, Error *err)
{
    Error later;
    const bool read = psql_reader_close(&reader->psql, reader->file->path, ok ? err : &later);
    return ok && read && interrupt_check(err);
}

bool setup_reader_at(const SetupReader *reader, const char *names)
{
    return reader->psql.kind == PIECE_COMMAND && psql_command_is(reader->piece, names);
}

bool setup_reader_at_new_key(const SetupReader *reader)
{
    return reader->file->archive && setup_reader_at(reader, "restrict unrestrict");
}

static char *real_file(const char *folder, const char *name)
{
    const char *path =
        name[0] == '/' || name[0] == '~' ? path_absolute(name) : path_join(folder, name);
    char real[PATH_MAX];
    return realpath(path, real) != NULL && !file_is_folder(real) ? str_copy(real) : NULL;
}

char *setup_reader_included(const SetupReader *reader)
{
    if (reader->moved || !setup_reader_at(reader, "i include ir include_relative"))
        return NULL;
    char *word = str_trimmed(psql_command_arguments(reader->piece));
    for (size_t length = strlen(word); length > 0 && word[length - 1] == ';';)
        word[--length] = '\0';
    if (strpbrk(word, word[0] == '\'' ? "\\" : " \t:`'\"\\") != NULL)
        return NULL;
    const SetupFile *file = reader->file;
    return real_file(setup_reader_at(reader, "i include") ? file->folder : path_folder(file->path),
                     psql_unquoted(word));
}

char *setup_reader_copied(const SetupReader *reader, PsqlWord *word)
{
    if (reader->moved || !setup_reader_at(reader, "copy"))
        return NULL;
    *word = (PsqlWord){.start = psql_command_arguments(reader->piece)};
    /* A query in parentheses has a FROM of its own. */
    for (int32_t depth = 0; depth > 0 || !psql_word_is(*word, "from");) {
        if (!psql_next_word(word) || (depth == 0 && psql_word_is(*word, "to")))
            return NULL;
        depth += (*word->start == '(') - (*word->start == ')');
    }
    if (!psql_next_word(word))
        return NULL;
    if (*word->start != '\'')
        word->length = strcspn(word->start, " \t\n;");
    if (psql_word_is(*word, "stdin pstdin program"))
        return NULL;
    char *path =
        real_file(reader->file->folder, psql_unquoted(str_copy_bytes(word->start, word->length)));
    struct stat status;
    return path != NULL && stat(path, &status) == 0 && S_ISREG(status.st_mode) ? path : NULL;
}
