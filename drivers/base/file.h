/* Single files and paths. */
#ifndef PARTBENCH_BASE_FILE_H
#define PARTBENCH_BASE_FILE_H

#include <stdint.h>
#include <stdio.h>

#include "base/list.h"
#include "base/text.h"

/* Adds a file's bytes to `content`. A file over `limit` bytes is an ERROR_INPUT. */
MUST_CHECK bool file_read(const char *path, int64_t limit, Text *content, Error *err);
/*
 * Reads text as people save it, and gives it clean: UTF-16 becomes UTF-8, a byte-order mark goes,
 * and CRLF or lone-CR line ends become LF. A NUL byte or broken UTF-16 is an ERROR_INPUT.
 */
MUST_CHECK char *file_read_text(const char *path, int64_t limit, Error *err);
/* The cleaning of file_read_text(), for bytes in memory. `name` is for messages. */
MUST_CHECK char *file_clean_text(const char *name, const char *bytes, size_t length, Error *err);
/* The first bytes of a regular file. Empty for any other, as a pipe can be read only once. */
Text file_head(const char *path, size_t bytes);
/* The last `lines` lines, or "" when the file cannot be read. */
char *file_tail(const char *path, int32_t lines);
/* Replaces a file in one step: a failure leaves the old one whole. */
MUST_CHECK bool file_write(const char *path, const char *bytes, size_t length, Error *err);
MUST_CHECK bool file_write_string(const char *path, const char *string, Error *err);
/* The same, for a file that only its owner may read. */
MUST_CHECK bool file_write_private(const char *path, const char *bytes, size_t length, Error *err);
/* Closes a stream, and fails if any write to it did. */
MUST_CHECK bool file_close_written(FILE *stream, const char *path, Error *err);
/* Writes all of the bytes to a descriptor. On failure errno says why. */
MUST_CHECK bool file_write_all(int fd, const char *bytes, size_t length);

bool file_exists(const char *path);
bool file_is_folder(const char *path);
bool file_is_program(const char *path);
/* Like mkdir -p. */
MUST_CHECK bool file_make_folders(const char *path, Error *err);
/* Makes a private folder, STEM.XXXXXX, under $TMPDIR or /tmp. */
MUST_CHECK char *file_make_temporary_folder(const char *stem, Error *err);
/* Adds the sorted names in a folder, without "." and "..". */
MUST_CHECK bool file_list(const char *folder, List *names, Error *err);

char *path_join(const char *folder, const char *name);
char *path_folder(const char *path);
/* Points into `path`. */
const char *path_name(const char *path);
/* A copy of that, without its ending. */
char *path_stem(const char *path);
/* A copy of any name, made fit for a file's. */
char *path_plain_name(const char *name);
/* Expands a leading "~/" and makes the path absolute. It need not exist. */
char *path_absolute(const char *path);
/* Searches PATH. NULL when the program is not there. */
char *path_find_program(const char *name);

#endif
