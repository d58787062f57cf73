#include "plan/config_file.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "base/conf.h"
#include "base/file.h"
#include "base/mem.h"
#include "server/cluster.h"

typedef struct Reading {
    Pairs *settings;
    List *left_out;
    const struct Reading *outer; /* of the file that includes this one */
    struct stat file;
} Reading;

static bool is_left_out(const char *name, const char *value)
{
    static const char *const patterns[] = {
        /* Where the server is, and who may connect. */
        "*_file", "*_directory", "*_path", "*_tablespace", "*_tablespaces", "unix_socket_*",
        "bonjour*", "cluster_name", "ssl*", "krb_*", "gss_*", "oauth_*", "db_user_namespace",
        /* Archiving, recovery and other servers. */
        "*_command", "archive_*", "recovery_target*", "recovery_min_apply_delay", "primary_*",
        "hot_standby*", "max_standby_*", "wal_receiver_*", "wal_keep_*", "max_slot_wal_keep_size",
        "synchronous_standby_names", "synchronized_standby_slots", "sync_replication_slots",
        /* The log, which partbench reads. */
        "log_filename", "log_file_mode", "log_rotation_*", "log_truncate_on_rotation",
        "log_line_prefix", "log_timezone", "log_min_messages", "log_error_verbosity",
        "log_checkpoints", "log_auto*_min_duration", "syslog_*", "event_source", "lc_messages"};
    if (str_equal(name, "search_path"))
        return false;
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    }
    return cluster_owns_setting(name) || (value[0] == '/' && !str_ends_with(name, "_libraries"));
}

static bool read_entry(const ConfEntry *entry, void *context, Error *err);

static bool read_file(const Reading *outer, const char *path, Error *err)
{
    Reading reading = {.settings = outer->settings, .left_out = outer->left_out, .outer = outer};
    for (const bool found = stat(path, &reading.file) == 0; found && outer->outer != NULL;
         outer = outer->outer) {
        if (outer->file.st_dev == reading.file.st_dev && outer->file.st_ino == reading.file.st_ino)
            return FAIL(err, ERROR_INPUT, "this includes a file that is being read, \"%s\"", path);
    }
    return conf_read(path, read_entry, &reading, err);
}

static bool read_folder(const Reading *reading, const char *folder, Error *err)
{
    List names = {0};
    bool ok = file_list(folder, &names, err);
    if (!ok)
        err->kind = ERROR_INPUT;
    for (size_t i = 0; ok && i < names.count; i++) {
        char *path = path_join(folder, names.items[i]);
        if (fnmatch("?*.conf", names.items[i], FNM_PERIOD) == 0 && !file_is_folder(path))
            ok = read_file(reading, path, err);
    }
    return ok;
}

static bool include(const Reading *reading, const ConfEntry *entry, const char *how, Error *err)
{
    if (entry->value[strspn(entry->value, " \t")] == '\0')
        return FAIL(err, ERROR_INPUT, "%s names nothing", how);
    char *folder = path_folder(entry->file);
    char *path = entry->value[0] == '/' ? str_copy(entry->value) : path_join(folder, entry->value);
    const bool skipped = str_equal(how, "include_if_exists") && !file_exists(path);
    const bool ok = str_equal(how, "include_dir") ? read_folder(reading, path, err)
                                                  : skipped || read_file(reading, path, err);
    if (!ok && !file_exists(path))
        error_hint(err, "Copy it from the server too, or take the line out.");
    return ok;
}

static bool read_entry(const ConfEntry *entry, void *context, Error *err)
{
    const Reading *reading = context;
    char *name = str_copy(entry->name);
    bool ok = name[0] != '\0' && entry->value != NULL && strcspn(entry->typed, "#") > 0;
    for (char *at = name; *at != '\0'; at++) {
        ok = ok && (str_is_name_char(*at) || *at == '.');
        *at = (char)tolower((unsigned char)*at);
    }
    if (!ok)
        ok = FAIL_HINT(err, ERROR_INPUT, "Write name = value, or name = 'value'.",
                       "could not read the setting \"%.100s\"", entry->name);
    else if (str_has_word("include include_if_exists include_dir", name))
        ok = include(reading, entry, name, err);
    else if (is_left_out(name, entry->value))
        list_add_once(reading->left_out, name);
    else
        pairs_set(reading->settings, name, entry->value);
    return ok;
}

bool config_file_read(const char *path, Pairs *settings, List *left_out, Error *err)
{
    return read_file(&(Reading){.settings = settings, .left_out = left_out}, path, err);
}
