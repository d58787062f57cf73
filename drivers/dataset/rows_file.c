/* Reads the file of a database's rows, and says how a table's columns stand in it. */
#include "dataset/rows_file.h"

#include <string.h>

#include "base/mem.h"
#include "base/text.h"

void rows_file_columns(const UserTable *table, List *columns)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const UserColumn *column = &table->columns[i];
        list_add_owned(columns, str_format("%s %s%s", column->name, column->type,
                                           column->generated ? " generated" : ""));
    }
    list_sort(columns);
}

/* The columns go by name, so their order may differ between partitions and between databases. */
char *rows_file_copy_command(const UserTable *table, const char *relation, const char *way)
{
    List names = {0};
    for (size_t i = 0; i < table->column_count; i++) {
        if (!table->columns[i].generated)
            list_add(&names, table->columns[i].name);
    }
    list_sort(&names);
    char *joined = list_join(&names, ", ");
    char *command = names.count > 0 ? str_format("COPY %s (%s) %s", relation, joined, way)
                                    : str_format("COPY %s %s", relation, way);
    mem_free(joined);
    list_free(&names);
    return command;
}

static bool refuse(const RowsFile *file, Error *err)
{
    if (ferror(file->file))
        return FAIL_ERRNO(err, "could not read \"%s\"", file->path);
    return FAIL(err, ERROR_INPUT, "\"%s\" is not a whole file of rows", file->path);
}

bool rows_file_next(RowsFile *file, Error *err)
{
    return getdelim(&file->field, &file->room, '\0', file->file) > 0 || refuse(file, err);
}

static bool has_mark(const RowsFile *file, const char *mark, int whence, Error *err)
{
    char found[sizeof ROWS_FILE_START + sizeof ROWS_FILE_END];
    const size_t size = strlen(mark) + 1;
    return (fseeko(file->file, whence == SEEK_END ? -(off_t)size : 0, whence) == 0 &&
            fread(found, size, 1, file->file) == 1 && memcmp(found, mark, size) == 0) ||
           refuse(file, err);
}

static bool read_list(RowsFile *file, List *list, Error *err)
{
    while (rows_file_next(file, err)) {
        if (file->field[0] == '\0')
            return true;
        list_add(list, file->field);
    }
    return false;
}

static bool read_tables(RowsFile *file, Error *err)
{
    while (rows_file_next(file, err)) {
        if (file->field[0] == '\0')
            return true;
        DumpedTable *table = MEM_PUSH(file->tables, file->table_count);
        table->name = str_copy(file->field);
        if (!read_list(file, &table->columns, err) || !read_list(file, &table->leaves, err))
            return false;
    }
    return false;
}

bool rows_file_open(RowsFile *file, const char *path, Error *err)
{
    file->path = path;
    file->file = fopen(path, "rb");
    if (file->file == NULL)
        return FAIL_ERRNO(err, "could not open \"%s\"", path);
    if (!has_mark(file, ROWS_FILE_END, SEEK_END, err) ||
        !has_mark(file, ROWS_FILE_START, SEEK_SET, err) || !rows_file_next(file, err))
        return false;
    file->encoding = str_copy(file->field);
    List sequences = {0};
    const bool ok = read_list(file, &sequences, err) && read_tables(file, err);
    for (size_t i = 0; i + 1 < sequences.count; i += 2)
        pairs_set(&file->sequences, sequences.items[i], sequences.items[i + 1]);
    list_free(&sequences);
    return ok;
}

void rows_file_close(RowsFile *file)
{
    if (file->file != NULL)
        fclose(file->file);
    for (size_t i = 0; i < file->table_count; i++) {
        mem_free(file->tables[i].name);
        list_free(&file->tables[i].columns);
        list_free(&file->tables[i].leaves);
    }
    mem_free(file->tables);
    free(file->field);
    mem_free(file->encoding);
    pairs_free(&file->sequences);
    *file = (RowsFile){0};
}
