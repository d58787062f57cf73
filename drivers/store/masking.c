#include "store/masking.h"

#include <string.h>

#include "base/mem.h"
#include "base/number.h"
#include "base/privacy.h"
#include "base/redact.h"
#include "plan/action.h"
#include "plan/vary.h"
#include "server/mask.h"

/* A shorter value would be found in any text by chance. */
#define SHORTEST_SOUGHT 4

struct Masking {
    Facts manifest; /* masked */
    bool hides_text;
    List values; /* that are hidden wherever they stand */
};

/* The hidden values that have been met, each with the name that it was given to. */
typedef struct {
    Pair *items;
    size_t count;
} Hidden;

/*
 * *** for a name's only value, and else ***1, ***2 and so on. So a caller goes over its values
 * twice, and keeps the second result.
 */
static const char *mask_of(Hidden *hidden, const char *name, const char *value)
{
    if (str_starts_with(value, PRIVACY_MASK) &&
        value[strspn(value, PRIVACY_MASK "0123456789")] == '\0' &&
        strlen(value) <= strlen(PRIVACY_MASK) + 3)
        return value;
    size_t count = 0;
    size_t number = 0;
    for (size_t i = 0; i < hidden->count; i++) {
        count += str_is_among(name, hidden->items[i].name);
        if (str_is_among(name, hidden->items[i].name) && str_equal(hidden->items[i].value, value))
            number = count;
    }
    if (number == 0) {
        *MEM_PUSH(hidden->items, hidden->count) = (Pair){str_copy(name), str_copy(value)};
        number = ++count;
    }
    return count > 1 ? str_format(PRIVACY_MASK "%zu", number) : PRIVACY_MASK;
}

/* A variable's name begins with a colon. */
static bool is_harmless(const char *name, const char *value)
{
    return name[0] == ':' ? privacy_value_is_harmless(value)
                          : privacy_setting_is_harmless(name, value);
}

static const char *shown_value(Hidden *hidden, const char *name, const char *value)
{
    return is_harmless(name, value) ? value : mask_of(hidden, name, value);
}

/* The values of :during are the names of files. */
static char *masked_settings(Hidden *hidden, const char *settings,
                             bool (*is_shown)(const char *, const char *))
{
    List masked = {0};
    while (*settings != '\0') {
        const char *end = strstr(settings, CELL_SETTINGS_SEPARATOR);
        char *name =
            end != NULL ? str_copy_bytes(settings, (size_t)(end - settings)) : str_copy(settings);
        settings += strlen(name) + (end != NULL ? strlen(CELL_SETTINGS_SEPARATOR) : 0);
        char *value = strchr(name, '=');
        if (value != NULL)
            *value++ = '\0';
        if (value != NULL && !str_equal(name, ":" ACTION_VARIABLE) && !is_shown(name, value))
            name = str_format("%s=%s", name, mask_of(hidden, name, value));
        else if (value != NULL)
            value[-1] = '=';
        list_add_owned(&masked, name);
    }
    return list_join(&masked, CELL_SETTINGS_SEPARATOR);
}

void masking_cells(Cell *cells, size_t count, bool (*is_shown)(const char *, const char *))
{
    is_shown = is_shown != NULL ? is_shown : is_harmless;
    Hidden hidden = {0};
    for (size_t i = 0; i < count; i++)
        masked_settings(&hidden, cells[i].settings, is_shown);
    for (size_t i = 0; i < count; i++)
        cells[i].settings = masked_settings(&hidden, cells[i].settings, is_shown);
}

/* [BUILD:]NAME=VALUE. `lead` is ":" for a variable. */
static char *masked_assignment(Hidden *hidden, const char *text, const char *lead)
{
    const size_t equals = strcspn(text, "=");
    char *subject = str_copy_bytes(text, equals);
    const char *colon = strrchr(subject, ':');
    char *name = str_format("%s%s", lead, str_trimmed(colon != NULL ? colon + 1 : subject));
    char *value = str_copy(text + equals + (text[equals] == '='));
    if (lead[0] == '\0') {
        value = str_trimmed(value);
        if (value[0] == '\'' && str_ends_with(value + 1, "'"))
            value = str_replaced(str_copy_bytes(value + 1, strlen(value) - 2), "''", "'");
    }
    return is_harmless(name, value) ? str_copy(text)
                                    : str_format("%s=%s", subject, mask_of(hidden, name, value));
}

static char *masked_set(Hidden *hidden, const char *text)
{
    return masked_assignment(hidden, text, "");
}

static char *masked_define(Hidden *hidden, const char *text)
{
    return masked_assignment(hidden, text, ":");
}

static char *masked_vary(Hidden *hidden, const char *text)
{
    Error ignored;
    List values = {0};
    List shown = {0};
    const char *name = vary_parse(text, &values, &ignored);
    if (name == NULL)
        return str_copy(PRIVACY_MASK);
    for (size_t i = 0; i < values.count; i++)
        list_add(&shown, shown_value(hidden, name, values.items[i]));
    return lists_equal(&values, &shown)
               ? str_copy(text)
               : str_format("%.*s=%s", (int)strcspn(text, "="), text, list_join(&shown, ","));
}

/* To the end of a shell word that began within `quote`, or within none if that is 0. */
static size_t word_length(const char *at, char quote, bool ends_at_space)
{
    char inner = '\0';
    size_t length = 0;
    for (; at[length] != '\0'; length++) {
        if (inner == '\0' && (at[length] == quote || (at[length] == ' ' && ends_at_space)))
            break;
        if (at[length] == inner)
            inner = '\0';
        else if (inner == '\0' && strchr("'\"", at[length]) != NULL)
            inner = at[length];
    }
    return length;
}

/* The values of macros, and of variables other than those that choose a tool or its flags. */
static char *masked_flags(Hidden *hidden, const char *flags)
{
    static const char of_tools[] =
        "AR AWK BISON CC CFLAGS CLANG COPT CPP CPPFLAGS CXX CXXFLAGS FLEX LD LDFLAGS LDFLAGS_EX "
        "LDFLAGS_SL LIBS LLVM_CONFIG MKDIR_P MSGFMT PERL PKG_CONFIG PKG_CONFIG_LIBDIR "
        "PKG_CONFIG_PATH PROVE PYTHON TAR TCLSH XML2_CONFIG XSLTPROC build_alias host_alias "
        "DTRACE DTRACEFLAGS LZ4 OPENSSL PG_SYSROOT XMLLINT ZIC ZSTD";
    Text out = {0};
    for (const char *at = flags; *at != '\0';) {
        const char before = *(at > flags ? at - 1 : " ");
        const bool macro = str_starts_with(at, "-D");
        size_t length = macro ? 2 : 0;
        while (str_is_name_char(at[length]))
            length++;
        char *name = str_copy_bytes(at, length);
        if (length == 0 || at[length] != '=' || strchr(macro ? " '\"=" : " '\"", before) == NULL ||
            str_is_among(name, of_tools) || str_ends_with(name, "_CFLAGS") ||
            str_ends_with(name, "_LIBS")) {
            text_add_char(&out, *at++);
            continue;
        }
        at += length + 1;
        const bool quoted = before == '\'' || before == '"';
        const size_t opened = strlen(str_replaced(text_string(&out), "'", ""));
        const char quote = (char)(quoted ? before : (out.length - opened) % 2 == 1 ? '\'' : '\0');
        char *value = str_copy_bytes(at, word_length(at, quote, macro || !quoted));
        text_addf(&out, "%s=%s", name,
                  privacy_value_is_harmless(value) ? value : mask_of(hidden, name, value));
        at += strlen(value);
    }
    return text_take(&out);
}

/* The parameters of a server's or a repository's URI. privacy_scrub() sees to the rest of it. */
static char *masked_uri(Hidden *hidden, const char *spec)
{
    static const char plain[] = "channel_binding dbname gssencmode host hostaddr "
                                "load_balance_hosts sslmode target_session_attrs user";
    const char *scheme = strstr(spec, "://");
    const char *query = scheme != NULL ? strchr(scheme, '?') : NULL;
    if (query == NULL)
        return str_copy(spec);
    List parameters = {0};
    list_add_split(&parameters, query + 1, "&");
    for (size_t i = 0; i < parameters.count; i++) {
        const char *parameter = parameters.items[i];
        char *name = str_copy_bytes(parameter, strcspn(parameter, "="));
        const char *value = parameter + strlen(name) + (parameter[strlen(name)] == '=');
        if (!str_is_among(name, plain) && !privacy_value_is_harmless(value))
            parameters.items[i] = str_format("%s=%s", name, mask_of(hidden, name, value));
    }
    return str_format("%.*s?%s", (int)(query - spec), spec, list_join(&parameters, "&"));
}

typedef char *ValueMasker(Hidden *hidden, const char *value);

/* By the name of an option, or of a build's fact. */
static const char *masked_by_name(Hidden *hidden, const char *name, const char *value)
{
    static const struct {
        const char *names;
        ValueMasker *mask;
    } maskers[] = {{"--set", masked_set},
                   {"--define", masked_define},
                   {"--vary", masked_vary},
                   {"--configure --cflags configure cflags cc", masked_flags},
                   {"--build spec source", masked_uri}};
    for (size_t i = 0; i < COUNT_OF(maskers); i++) {
        if (str_is_among(name, maskers[i].names))
            return maskers[i].mask(hidden, value);
    }
    return value;
}

/* Paths are absolute by the time that they are recorded, and names have no slash. */
static bool names_users_file(const char *option, const char *value)
{
    return strchr(value, '/') != NULL &&
           !str_is_among(option, "--build --builtin --cflags --config --configure --note --pgbench "
                                 "--set --shard --thread --title --vary");
}

static Facts with_masked_values(Masking *masking, Hidden *hidden, const Facts *manifest)
{
    Facts masked = {0};
    List command = {0};
    const char *option = "";
    for (const Fact *fact = manifest->items; fact < manifest->items + manifest->count; fact++) {
        const char *value = fact->value;
        if (str_equal(fact->kind, KIND_ARGUMENT)) {
            masking->hides_text = masking->hides_text || names_users_file(option, value);
            value = masked_by_name(hidden, option, value);
            option = fact->value;
            list_add(&command, value);
        } else if (str_equal(fact->kind, KIND_BUILD)) {
            value = masked_by_name(hidden, fact->name, value);
        } else if (str_is_among(fact->kind, KIND_SETTING " " KIND_DEFAULT)) {
            value = shown_value(hidden, fact->name, value);
        } else if (str_equal(fact->kind, KIND_VARIABLE)) {
            value = shown_value(hidden, str_format(":%s", fact->name), value);
        }
        *MEM_PUSH(masked.items, masked.count) =
            (Fact){fact->kind, fact->item, fact->name, str_copy(value)};
    }
    const char *typed = facts_get(manifest, KIND_RUN, "", FACT_COMMAND);
    const char *options = typed != NULL ? strstr(typed, " -") : NULL;
    if (options != NULL && hidden->count > 0)
        facts_set(
            &masked, KIND_RUN, "", FACT_COMMAND,
            str_format("%.*s %s", (int)(options - typed), typed, list_shell_command(&command)));
    return masked;
}

static void add_value(Masking *masking, const char *name, const char *value)
{
    /* The values of PostgreSQL's own settings, such as a search_path, are the names in plans. */
    if (strpbrk(name, ":.") == NULL || is_harmless(name, value) ||
        str_equal(name, ":" ACTION_VARIABLE))
        return;
    masking->hides_text = true;
    if (strlen(value) >= SHORTEST_SOUGHT && !str_starts_with(value, PRIVACY_MASK))
        list_add_once(&masking->values, value);
}

void masking_add_values(Masking *masking, const char *lead, const Pairs *values)
{
    for (size_t i = 0; i < values->count; i++)
        add_value(masking, str_format("%s%s", lead, values->items[i].name), values->items[i].value);
}

bool masking_hides_text(const Masking *masking)
{
    return masking->hides_text;
}

static char *masked_text(const Masking *masking, char *(*mask)(const char *), const char *text)
{
    if (!masking_hides_text(masking))
        return str_copy(text);
    char *masked = mask(text);
    for (size_t i = 0; i < masking->values.count; i++)
        masked = redact_whole(masked, masking->values.items[i], PRIVACY_MASK);
    return masked;
}

char *masking_message(const Masking *masking, const char *message)
{
    return masked_text(masking, mask_own_message, message);
}

/* A warning quotes names and no values, unless it ends with a server's complaint. */
static char *mask_warning(const char *warning)
{
    return strstr(warning, ": \"") != NULL ? mask_own_message(warning) : str_copy(warning);
}

char *masking_log(const Masking *masking, const char *log)
{
    return masked_text(masking, mask_log, log);
}

Masking *masking_new(const Facts *manifest)
{
    Masking *masking = mem_alloc(1, sizeof *masking);
    Hidden hidden = {0};
    with_masked_values(masking, &hidden, manifest);
    masking->manifest = with_masked_values(masking, &hidden, manifest);
    for (size_t i = 0; i < hidden.count; i++)
        add_value(masking, hidden.items[i].name, hidden.items[i].value);
    for (size_t i = 0; i < masking->manifest.count; i++) {
        Fact *fact = &masking->manifest.items[i];
        if (str_equal(fact->kind, KIND_STATEMENT))
            fact->value = masked_text(masking, mask_sql, fact->value);
        else if (str_equal(fact->kind, KIND_WARNING))
            fact->value = masked_text(masking, mask_warning, fact->value);
    }
    return masking;
}

const Facts *masking_manifest(const Masking *masking)
{
    return &masking->manifest;
}

/* Values with ", " between them, each of which may follow "NAME = ". */
static char *masked_list(Hidden *hidden, const char *list, bool named)
{
    List shown = {0};
    for (const char *at = list; at != NULL;) {
        const char *end = strstr(at, ", ");
        char *item = end != NULL ? str_copy_bytes(at, (size_t)(end - at)) : str_copy(at);
        at = end != NULL ? end + 2 : NULL;
        size_t lead = 0;
        while (named && str_is_name_char(item[lead]))
            lead++;
        lead = named ? (str_starts_with(item + lead, " = ") ? lead + 3 : 0) : item[0] == '(';
        char *value = str_copy(item + lead);
        const bool closes = !named && str_ends_with(value, ")");
        value[strlen(value) - closes] = '\0';
        const bool plain = str_equal(value, "NULL") || str_is_among(value, "'' ...");
        list_add_owned(&shown, str_format("%.*s%s%s", (int)lead, item,
                                          plain ? value : shown_value(hidden, ":", value),
                                          closes ? ")" : ""));
    }
    return list_join(&shown, ", ");
}

/* As answers/query_result_text.h writes it. Equal masks stand for equal values. */
static char *masked_answer(Hidden *hidden, const char *answer)
{
    const char *rows = strchr(answer, '(');
    const char *end = strrchr(answer, ')');
    const char *message = str_starts_with(answer, "ERROR ") ? strchr(answer, ':') : NULL;
    if (message != NULL)
        return str_format("%.*s%s", (int)(message - answer), answer, mask_message(message));
    if (rows == NULL || end < rows)
        return str_copy(answer);
    return str_format("%.*s%s%s", (int)(rows - answer), answer,
                      masked_list(hidden, str_copy_bytes(rows, (size_t)(end + 1 - rows)), false),
                      end + 1);
}

static const char *masked_fact(const Masking *masking, Hidden *hidden, const char *build,
                               const Fact *fact)
{
    if (str_equal(fact->kind, KIND_SETTING) && !is_harmless(fact->name, fact->value)) {
        const char *mask = facts_get(&masking->manifest, KIND_SETTING, build, fact->name);
        return mask != NULL && str_starts_with(mask, PRIVACY_MASK) ? mask : PRIVACY_MASK;
    }
    if (str_is_among(fact->name, FACT_STATEMENT " " FACT_HOLDER_STATEMENT))
        return masked_text(masking, mask_sql, fact->value);
    if (str_equal(fact->kind, KIND_PLAN) && str_equal(fact->name, FACT_TEXT))
        return masked_text(masking, mask_plan, fact->value);
    if (str_equal(fact->kind, KIND_WARNING))
        return masked_text(masking, mask_warning, fact->value);
    if (!str_equal(fact->kind, KIND_ANSWERS) || !masking_hides_text(masking))
        return fact->value;
    return str_equal(fact->name, FACT_VALUES) ? masked_list(hidden, fact->value, true)
                                              : masked_answer(hidden, fact->value);
}

Facts masking_evidence(const Masking *masking, const char *build, const Facts *evidence)
{
    Hidden hidden = {0};
    Facts masked = {0};
    for (size_t i = 0; i < evidence->count; i++) {
        *MEM_PUSH(masked.items, masked.count) = evidence->items[i];
        if (str_equal(evidence->items[i].kind, KIND_ANSWERS))
            masked_fact(masking, &hidden, build, &evidence->items[i]);
    }
    for (size_t i = 0; i < evidence->count; i++)
        masked.items[i].value = str_copy(masked_fact(masking, &hidden, build, &evidence->items[i]));
    return masked;
}

bool masking_was_applied(const Facts *manifest)
{
    return facts_get(manifest, KIND_RUN, "", FACT_MASKED) != NULL;
}

bool masking_hid_values(const Facts *manifest)
{
    bool hid = false;
    for (const Fact *fact = manifest->items; fact < manifest->items + manifest->count; fact++)
        hid = hid || (str_is_among(fact->kind, KIND_ARGUMENT " " KIND_SETTING " " KIND_VARIABLE) &&
                      strstr(fact->value, PRIVACY_MASK) != NULL);
    return hid;
}

/* A message that an earlier release saved does not tell where the server's part of it begins. */
static char *mask_saved_message(const char *message)
{
    const char *place = strstr(message, ".sql:");
    const size_t ours =
        place != NULL ? (size_t)(place - message) + 5 + strspn(place + 5, "0123456789") : 0;
    return str_format("%.*s%s", (int)ours, message, mask_message(message + ours));
}

/* Such a release also listed a running server's own values, as NAME = VALUE, NAME = VALUE. */
static char *without_own_values(const char *warning)
{
    const char *list = strstr(warning, "where a session can set none: ");
    if (list == NULL)
        return str_copy(warning);
    list = strchr(list, ':') + 1;
    List items = {0};
    List shown = {0};
    list_add_split(&items, list, ",");
    bool within_value = false;
    for (size_t i = 0; i < items.count; i++) {
        char *name = str_trimmed(items.items[i]);
        char *equals = strstr(name, " = ");
        if (equals != NULL) {
            *equals = '\0';
            within_value = !is_harmless(name, equals + 3);
            name = str_format("%s = %s", name, privacy_setting(name, equals + 3));
        }
        if (equals != NULL || !within_value)
            list_add(&shown, name);
    }
    return str_format("%.*s %s", (int)(list - warning), warning, list_join(&shown, ", "));
}

static int compare_cells(const void *a, const void *b)
{
    return cell_compare(&(*(CellRecord *const *)a)->cell, &(*(CellRecord *const *)b)->cell);
}

void masking_apply(Record *record)
{
    if (masking_was_applied(&record->manifest))
        return;
    for (size_t i = 0; i < record->manifest.count; i++) {
        Fact *fact = &record->manifest.items[i];
        if (str_equal(fact->kind, "warning"))
            fact->value = without_own_values(fact->value);
    }
    const Masking *masking = masking_new(&record->manifest);
    record->manifest = masking->manifest;
    for (size_t i = 0; i < record->warnings.count; i++)
        record->warnings.items[i] = masked_text(masking, mask_warning, record->warnings.items[i]);
    Cell *cells = mem_alloc(record->cell_count, sizeof *cells);
    for (size_t i = 0; i < record->cell_count; i++)
        cells[i] = record->cells[i].cell;
    masking_cells(cells, record->cell_count, NULL);
    for (size_t i = 0; i < record->cell_count; i++) {
        record->cells[i].cell = cells[i];
        for (size_t build = 0; !record->cells[i].borrowed && build < record->builds.count;
             build++) {
            Result *result = &record->cells[i].results[build];
            result->message = masked_text(masking, mask_saved_message, result->message);
            result->log = masking_log(masking, result->log);
            result->evidence =
                masking_evidence(masking, record->builds.items[build], &result->evidence);
        }
    }
    if (record->cell_count > 0)
        qsort(record->sorted, record->cell_count, sizeof(CellRecord *), compare_cells);
}
