#include "plan/probe_file.h"

#include <fnmatch.h>
#include <string.h>

#include "base/assets.h"
#include "base/directive.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "builds/build_types.h"
#include "lang/program.h"
#include "plan/build_choice.h"
#include "plan/workload.h"
#include "server/cluster.h"

#define CATALOGUE "scripts/probes"
#define USUAL_COUNTS "4 10 100 1000"

static bool refuse(const ProbeFile *probe, const char *name, const char *value, Error *err)
{
    return FAIL_HINT(err, ERROR_INPUT, "The manual's probes.md has the format.",
                     "%s: the directive \"%s\" cannot take \"%.100s\"", probe->path, name, value);
}

static const char *directive_or(const Pairs *directives, const char *name, const char *otherwise)
{
    const char *value = pairs_get(directives, name);
    return value != NULL ? value : otherwise;
}

static bool read_number(const ProbeFile *probe, const char *name, const char *text, int64_t most,
                        int32_t *number, Error *err)
{
    int64_t value = 0;
    if (!number_parse_count(text, &value) || value < 1 || value > most)
        return refuse(probe, name, text, err);
    *number = (int32_t)value;
    return true;
}

static bool read_flag(const ProbeFile *probe, const Pairs *directives, const char *name,
                      const char *word, bool *flag, Error *err)
{
    const char *value = pairs_get(directives, name);
    *flag = value != NULL;
    return value == NULL || str_equal(value, word) || refuse(probe, name, value, err);
}

static bool read_settings(ProbeFile *probe, const char *text, Error *err)
{
    List words = {0};
    list_add_split(&words, text, " ");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const size_t length = strcspn(word, "=");
        const char *name = word[length] == '=' ? setting_name_from(word, length) : NULL;
        if (name == NULL || cluster_owns_setting(name))
            return refuse(probe, "set", word, err);
        pairs_set(&probe->settings, name, word + length + 1);
    }
    return true;
}

static void add_count(ProbeFile *probe, int32_t count)
{
    for (size_t i = 0; i < probe->count_count; i++) {
        if (probe->counts[i] == count)
            return;
    }
    int32_t *place = MEM_PUSH(probe->counts, probe->count_count);
    for (; place > probe->counts && place[-1] > count; place--)
        *place = place[-1];
    *place = count;
}

/* A probe's own counts are limits to those that were asked for. */
static bool read_counts(ProbeFile *probe, const char *own, const List *asked, Error *err)
{
    List words = {0};
    list_add_split(&words, own != NULL ? own : asked->count > 0 ? "" : USUAL_COUNTS, ", ");
    for (size_t i = 0; i < words.count; i++) {
        int32_t count = 0;
        if (!read_number(probe, "parts", words.items[i], CONFIG_MAX_PARTS, &count, err))
            return false;
        add_count(probe, count);
    }
    if (own != NULL && words.count == 0)
        return refuse(probe, "parts", own, err);
    const int64_t least = own != NULL ? probe->counts[0] : 1;
    const int64_t most = own != NULL ? probe->counts[probe->count_count - 1] : CONFIG_MAX_PARTS;
    if (asked->count > 0)
        probe->count_count = 0;
    for (size_t i = 0; i < asked->count; i++)
        add_count(probe,
                  (int32_t)number_max(least, number_min(most, number_int_or(asked->items[i], 0))));
    probe->count_count = probe->plain ? 1 : probe->count_count;
    return true;
}

static bool find_setup(ProbeFile *probe, const char *setup, Error *err)
{
    if (setup == NULL)
        return FAIL_HINT(err, ERROR_INPUT, "Add a line such as \"--# setup: indexed\".",
                         "%s: a probe must name its setup", probe->path);
    if (strpbrk(setup, "/.") == NULL)
        probe->setup = assets_path(str_format(CATALOGUE "/setups/%s.sql", setup));
    else
        probe->setup = setup[0] == '/' || setup[0] == '~'
                           ? path_absolute(setup)
                           : path_join(path_folder(probe->path), setup);
    return file_exists(probe->setup) ||
           FAIL(err, ERROR_INPUT, "%s: there is no setup \"%s\"", probe->path, setup);
}

static void split_text(ProbeFile *probe, const char *text)
{
    List lines = {0};
    List body = {0};
    list_add_split(&lines, text, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        if (!str_starts_with(lines.items[i], "--"))
            list_add(&body, lines.items[i]);
    }
    probe->about = str_copy(str_starts_with(text, "-- ") ? lines.items[0] + 3 : "");
    probe->body = list_join(&body, "\n");
}

bool probe_file_load(ProbeFile *probe, const char *choice, const List *counts, Error *err)
{
    const bool shipped = strpbrk(choice, "/.") == NULL;
    *probe = (ProbeFile){.name = path_stem(choice),
                         .path = shipped ? assets_path(str_format(CATALOGUE "/%s.sql", choice))
                                         : path_absolute(choice),
                         .shipped = shipped};
    if (shipped && !file_exists(probe->path))
        return FAIL_HINT(err, ERROR_INPUT, "Name one from " CATALOGUE ", or give a file's path.",
                         "there is no probe \"%.100s\"", choice);
    const char *text = file_read_text(probe->path, PROGRAM_MAX_SCRIPT_BYTES, err);
    Pairs given = {0};
    if (text == NULL || !directives_read(probe->path, text, PROBE_DIRECTIVES, &given, err))
        return false;
    split_text(probe, text);
    probe->protocol = directive_or(&given, "protocol", "prepared");
    Protocol protocol;
    return (protocol_parse(probe->protocol, &protocol) ||
            refuse(probe, "protocol", probe->protocol, err)) &&
           find_setup(probe, pairs_get(&given, "setup"), err) &&
           read_number(probe, "since",
                       directive_or(&given, "since", number_int(BUILD_OLDEST_MAJOR).text),
                       INT16_MAX, &probe->since, err) &&
           read_number(probe, "clients", directive_or(&given, "clients", "1"), CONFIG_MAX_CLIENTS,
                       &probe->clients, err) &&
           read_flag(probe, &given, "plain", "yes", &probe->plain, err) &&
           read_flag(probe, &given, "connect", "each", &probe->connect, err) &&
           read_settings(probe, directive_or(&given, "set", ""), err) &&
           read_counts(probe, pairs_get(&given, "parts"), counts, err);
}

static bool add_probe(ProbeFiles *probes, const char *choice, const List *counts, Error *err)
{
    ProbeFile probe;
    if (!probe_file_load(&probe, choice, counts, err))
        return false;
    for (size_t i = 0; i < probes->count; i++) {
        if (str_equal(probes->items[i].name, probe.name))
            return str_equal(probes->items[i].path, probe.path) ||
                   FAIL_HINT(err, ERROR_INPUT, "Rename your file.",
                             "\"%s\" and \"%s\" would both be called \"%s\"", probes->items[i].path,
                             probe.path, probe.name);
    }
    *MEM_PUSH(probes->items, probes->count) = probe;
    return true;
}

bool probe_files_choose(ProbeFiles *probes, const Config *config, Error *err)
{
    *probes = (ProbeFiles){0};
    List files = {0};
    bool ok = file_list(assets_path(CATALOGUE), &files, err);
    for (size_t i = 0; ok && i < config->probes.count; i++)
        ok = add_probe(probes, config->probes.items[i], &config->parts, err);
    for (size_t i = 0; ok && i < files.count; i++) {
        const char *name = path_stem(files.items[i]);
        bool wanted = config->only.count == 0;
        for (size_t p = 0; p < config->only.count; p++)
            wanted = wanted || fnmatch(config->only.items[p], name, 0) == 0;
        if (wanted && str_ends_with(files.items[i], ".sql"))
            ok = add_probe(probes, name, &config->parts, err);
    }
    for (size_t p = 0; ok && p < config->only.count; p++) {
        bool matched = false;
        for (size_t i = 0; i < probes->count; i++)
            matched = matched || fnmatch(config->only.items[p], probes->items[i].name, 0) == 0;
        ok = matched || FAIL_HINT(err, ERROR_INPUT, "Their names are those in " CATALOGUE ".",
                                  "no probe matches \"%.100s\"", config->only.items[p]);
    }
    return ok;
}
