/* Which values are known to be harmless. No pattern can tell a secret, so all others are hidden. */
#include "base/privacy.h"

#include <ctype.h>
#include <pthread.h>
#include <string.h>

#include "base/arena.h"
#include "base/list.h"
#include "base/text.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
/* A card's number is longer. */
#define LONGEST_NUMBER 15

static const char booleans[] = "on off true false yes no t f";
/* Those of settings, and those of intervals. */
static const char units[] =
    "B kB MB GB TB us ms s min h d second seconds minute minutes hour hours "
    "day days week weeks mon mons month months year years";

/* The settings of PostgreSQL and contrib that take one of a fixed list of words. */
static const char enums[] =
    "archive_mode backslash_quote bytea_output client_min_messages compute_query_id "
    "constraint_exclusion debug_logical_replication_streaming debug_parallel_query "
    "default_toast_compression default_transaction_isolation dynamic_shared_memory_type "
    "file_copy_method file_extend_method force_parallel_mode huge_pages intervalstyle io_method "
    "log_error_verbosity log_min_error_statement log_min_messages log_statement "
    "password_encryption plan_cache_mode recovery_init_sync_method recovery_prefetch "
    "recovery_target_action session_replication_role shared_memory_type stats_fetch_consistency "
    "synchronous_commit syslog_facility trace_recovery_messages track_functions "
    "transaction_isolation wal_compression wal_level wal_sync_method xmlbinary xmloption "
    "auto_explain.log_format auto_explain.log_level pg_stat_statements.track "
    "plpgsql.variable_conflict";

/* Those that take text, which names a part of PostgreSQL, a library or a locale. */
static const char names_of_parts[] =
    "client_encoding datestyle debug_io_direct default_table_access_method "
    "default_text_search_config jit_provider lc_messages lc_monetary lc_numeric lc_time "
    "local_preload_libraries log_connections log_destination restrict_nonsystem_relation_kind "
    "session_preload_libraries shared_preload_libraries timezone_abbreviations "
    "wal_consistency_checking";
static const char time_zones[] = "timezone log_timezone";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static List learnt_enums;

static bool is_made_of(const char *text, const char *characters)
{
    return text[strspn(text, characters)] == '\0';
}

/* Moves past `shape`, in which 9 stands for any digit, if *at starts with it. */
static bool skip(const char **at, const char *shape)
{
    size_t i = 0;
    while (shape[i] != '\0' &&
           (shape[i] == '9' ? isdigit((unsigned char)(*at)[i]) != 0 : shape[i] == (*at)[i]))
        i++;
    *at += shape[i] == '\0' ? i : 0;
    return shape[i] == '\0';
}

static size_t skip_digits(const char **at)
{
    const size_t count = strspn(*at, DIGITS);
    *at += count;
    return count;
}

static bool is_quantity(const char *value)
{
    const char *at = value + (*value == '-' || *value == '+');
    size_t digits = skip_digits(&at);
    digits += skip(&at, ".") ? skip_digits(&at) : 0;
    if (skip(&at, "e9") || skip(&at, "e+9") || skip(&at, "e-9"))
        (void)skip(&at, "9");
    return digits > 0 && at - value <= LONGEST_NUMBER &&
           (*at == '\0' || str_is_among(at + (*at == ' '), units));
}

static bool is_date_or_time(const char *at)
{
    if (skip(&at, "9999-99-99") && !skip(&at, " ") && !skip(&at, "T"))
        return *at == '\0';
    if (!skip(&at, "99:99"))
        return false;
    if (skip(&at, ":99") && skip(&at, ".") && skip_digits(&at) > 6)
        return false;
    if (!skip(&at, "Z") && (skip(&at, "+99") || skip(&at, "-99")))
        (void)(skip(&at, ":99") || skip(&at, "99"));
    return *at == '\0';
}

bool privacy_value_is_harmless(const char *value)
{
    return value[0] == '\0' || is_quantity(value) || str_is_among(value, booleans) ||
           is_date_or_time(value);
}

void privacy_add_enum(const char *setting)
{
    pthread_mutex_lock(&lock);
    Arena *current = arena_switch(arena_of_run());
    list_add_once(&learnt_enums, setting);
    arena_switch(current);
    pthread_mutex_unlock(&lock);
}

static bool is_learnt_enum(const char *setting)
{
    pthread_mutex_lock(&lock);
    const bool learnt = list_has(&learnt_enums, setting);
    pthread_mutex_unlock(&lock);
    return learnt;
}

bool privacy_setting_is_listed(const char *name, const char *value)
{
    if (privacy_value_is_harmless(value))
        return true;
    if (str_is_among(name, time_zones))
        return value[0] != '/' && is_made_of(value, LETTERS DIGITS "_+-:/");
    return (str_is_among(name, enums) || str_is_among(name, names_of_parts)) &&
           is_made_of(value, LETTERS DIGITS "_-., \"@");
}

bool privacy_setting_is_harmless(const char *name, const char *value)
{
    return privacy_setting_is_listed(name, value) || is_learnt_enum(name);
}

const char *privacy_value(const char *value)
{
    return privacy_value_is_harmless(value) ? value : PRIVACY_MASK;
}

const char *privacy_setting(const char *name, const char *value)
{
    return privacy_setting_is_harmless(name, value) ? value : PRIVACY_MASK;
}
