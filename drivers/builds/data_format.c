#include "builds/data_format.h"

#include <ctype.h>
#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/mem.h"

#define LARGEST_FILE (64 * MEGABYTE)

/* A header, and the macros in it that decide what is on disk. With none named, all its code does.
 */
static const char *const headers[][2] = {
    {"catalog/catversion.h", "CATALOG_VERSION_NO"},
    {"pg_config.h", "BLCKSZ XLOG_BLCKSZ RELSEG_SIZE MAXIMUM_ALIGNOF SIZEOF_VOID_P WORDS_BIGENDIAN "
                    "USE_FLOAT4_BYVAL USE_FLOAT8_BYVAL USE_ICU USE_LZ4"},
    {"pg_config_manual.h", "NAMEDATALEN INDEX_MAX_KEYS USE_FLOAT8_BYVAL SLRU_PAGES_PER_SEGMENT"},
    {"access/hash.h", "HASH_VERSION"},
    {"access/heaptoast.h", "EXTERN_TUPLES_PER_PAGE TOAST_TUPLES_PER_PAGE"},
    {"access/tuptoaster.h", "EXTERN_TUPLES_PER_PAGE TOAST_TUPLES_PER_PAGE"},
    {"access/nbtree.h", "BTREE_VERSION"},
    {"access/slru.h", "SLRU_PAGES_PER_SEGMENT"},
    {"access/xlog_internal.h", "XLOG_PAGE_MAGIC"},
    {"catalog/partition.h", "HASH_PARTITION_SEED"},
    {"pgstat.h", "PGSTAT_FILE_FORMAT_ID"},
    {"storage/bufpage.h", "PG_PAGE_LAYOUT_VERSION"},
    {"storage/large_object.h", "LOBLKSIZE"},
    /*
     * Patches leave version bumps to the committer, so these count whole: the control file, and
     * the nodes in which views, defaults and partition bounds are stored.
     */
    {"catalog/pg_control.h", NULL},
    {"nodes/parsenodes.h", NULL},
    {"nodes/primnodes.h", NULL},
};

static uint64_t digest_code(uint64_t digest, const char *code)
{
    for (const char *at = code; *at != '\0'; at++) {
        const char *end = str_starts_with(at, "/*") ? strstr(at + 2, "*/") : NULL;
        if (end != NULL)
            at = end + 1;
        else if (!isspace((unsigned char)*at))
            digest = digest_bytes(digest, at, 1);
    }
    return digest;
}

static uint64_t digest_macros(uint64_t digest, const char *code, const char *names)
{
    static const char define[] = "\n#define";
    for (const char *at = strstr(code, define); at != NULL; at = strstr(at + 1, define)) {
        const char *start = at + strlen(define) + strspn(at + strlen(define), " \t");
        char *name = str_copy_bytes(start, strcspn(start, " \t(\n"));
        char *line = str_copy_bytes(start, strcspn(start, "\n"));
        if (name[0] != '\0' && str_has_word(names, name))
            digest = digest_code(digest, line);
    }
    return digest;
}

static bool take_in_headers(uint64_t *digest, const char *includedir, Error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(headers); i++) {
        Text code = {0};
        char *path = path_join(includedir, headers[i][0]);
        ok = !file_exists(path) || file_read(path, LARGEST_FILE, &code, err);
        *digest = headers[i][1] != NULL ? digest_macros(*digest, text_string(&code), headers[i][1])
                                        : digest_code(*digest, text_string(&code));
    }
    return ok;
}

/* A patch that adds a parameter adds a comment to the sample, which changes no cluster. */
static bool take_in_settings(uint64_t *digest, const char *path, Error *err)
{
    Text text = {0};
    List lines = {0};
    const bool ok = file_read(path, LARGEST_FILE, &text, err);
    list_add_split(&lines, text_string(&text), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *line = str_trimmed(lines.items[i]);
        if (line[0] != '\0' && line[0] != '#')
            *digest = digest_string(*digest, line);
    }
    return ok;
}

static bool is_script(const char *name)
{
    return str_ends_with(name, ".sql") || str_ends_with(name, ".control") ||
           str_starts_with(name, "postgres.") || str_equal(name, "sql_features.txt");
}

static bool take_in_folder(uint64_t *digest, const char *folder, Error *err)
{
    List names = {0};
    bool ok = !file_is_folder(folder) || file_list(folder, &names, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        const char *name = names.items[i];
        const bool sample = str_ends_with(name, ".conf.sample");
        char *path = path_join(folder, name);
        if ((sample || is_script(name)) && file_exists(path) && !file_is_folder(path)) {
            *digest = digest_string(*digest, name);
            ok = sample ? take_in_settings(digest, path, err) : digest_file(digest, path, err);
        }
    }
    return ok;
}

static bool holds(const char *folder, const char *name)
{
    char *path = path_join(folder, name);
    return folder[0] != '\0' && file_exists(path);
}

char *data_format_of(int32_t major, const char *sharedir, const char *includedir,
                     const char *initdb, Error *err)
{
    if (!holds(sharedir, "postgres.bki"))
        return str_copy("");
    uint64_t digest = digest_int(DIGEST_START, major);
    char *extensions = path_join(sharedir, "extension");
    const bool ok = take_in_folder(&digest, sharedir, err) &&
                    take_in_folder(&digest, extensions, err) &&
                    (holds(includedir, headers[0][0]) ? take_in_headers(&digest, includedir, err)
                                                      : digest_file(&digest, initdb, err));
    return ok ? str_copy(digest_label(digest).text) : NULL;
}
