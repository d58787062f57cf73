#include "plan/config.h"

#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"

Config config_defaults(void)
{
    return (Config){.time = 4,
                    .precision = NAN,
                    .rate = NAN,
                    .latency_limit = NAN,
                    .every = NAN,
                    .max_tries = 1,
                    .slice_ms = NAN,
                    .timeout = 60,
                    .budget = 900,
                    .memory_limit = -1,
                    .seed = 1,
                    .fail_if_slower = NAN,
                    .margin = 2};
}

bool config_uses_pgbench(const Config *config)
{
    return config->driver != NULL && str_equal(config->driver, "pgbench");
}

bool config_shares_tables(const Config *config)
{
    return config->tables == NULL || str_equal(config->tables, "shared");
}

static bool has_rate(const char *choice)
{
    const char *at = strrchr(choice, '@');
    return at != NULL && str_ends_with(at, "/s") && strchr(at, '/')[2] == '\0' &&
           !file_exists(choice);
}

bool config_has_rate(const Config *config)
{
    bool found = !isnan(config->rate);
    for (size_t i = 0; i < config->scripts.count; i++)
        found = found || has_rate(config->scripts.items[i]);
    for (size_t i = 0; i < config->builtins.count; i++)
        found = found || has_rate(config->builtins.items[i]);
    return found;
}

bool config_needs_long_turns(const Config *config)
{
    return config->actions.count > 0 || config->steady ||
           (!isnan(config->latency_limit) && !config_has_rate(config));
}

bool config_has_series(const Config *config)
{
    return config_has_rate(config) || config_needs_long_turns(config);
}

bool config_counts_instructions(const Config *config)
{
    return config->instructions || config_metric(config) == METRIC_INSTRUCTIONS;
}

Metric config_metric(const Config *config)
{
    if (config->metric != NULL)
        return metric_find(config->metric);
    return config_has_rate(config) ? METRIC_P99 : METRIC_TPS;
}

/* A size without its unit is more likely a slip than a number of bytes. */
bool config_production(const Config *config, ProductionSizes *sizes, Error *err)
{
    List both = {0};
    list_add_split(&both, config->production, ":");
    return (both.count == 2 && number_parse_size(str_trimmed(both.items[0]), &sizes->data) &&
            number_parse_size(str_trimmed(both.items[1]), &sizes->memory) &&
            number_min(sizes->data, sizes->memory) >= MEGABYTE) ||
           FAIL_HINT(err, ERROR_INPUT,
                     "Write the size of the data and then of the memory, as in 400GB:64GB.",
                     "--production cannot take \"%.100s\"", config->production);
}

static bool read_rate(const char *choice, const char *at, ScriptChoice *script, Error *err)
{
    char *number = str_copy_bytes(at + 1, strlen(at + 1) - strlen("/s"));
    const bool ok = number_parse_real(number, &script->rate) && script->rate >= CONFIG_MIN_RATE &&
                    script->rate <= CONFIG_MAX_RATE;
    script->weight = ok ? llround(script->rate / CONFIG_MIN_RATE) : 1;
    return ok || FAIL_HINT(err, ERROR_INPUT, "Write FILE@TPS/s, with a rate from 0.001 to 1000000.",
                           "\"%s\" is neither a file nor a file with a rate", choice);
}

bool config_split_script(const char *choice, ScriptChoice *script, Error *err)
{
    const char *at = strrchr(choice, '@');
    const bool rated = has_rate(choice);
    const bool split = rated || (at != NULL && strchr(at, '/') == NULL && !file_exists(choice));
    *script = (ScriptChoice){
        .path = str_copy_bytes(choice, split ? (size_t)(at - choice) : strlen(choice)),
        .weight = split ? number_int_or(at + 1, -1) : 1};
    if (rated)
        return read_rate(choice, at, script, err);
    return (script->weight >= 0 && script->weight <= INT32_MAX) ||
           FAIL_HINT(err, ERROR_INPUT, "Write FILE or FILE@WEIGHT, with a whole number from 0.",
                     "\"%s\" is neither a file nor a file with a weight", choice);
}

const char *config_build_spec(const char *choice)
{
    /* A URI's query, or a path, may hold an = of its own. */
    const size_t name_length = strcspn(choice, "=");
    const char *scheme = strstr(choice, "://");
    if (choice[name_length] != '=' || choice[0] == '/' ||
        (scheme != NULL && scheme < choice + name_length))
        return choice;
    /* The first character may be an =, so that any text can be a name. */
    const char *equals = strchr(choice + 1, '=');
    return equals != NULL ? equals + 1 : choice;
}

/* With or without what follows an @. */
static bool names_a_file(const char *text, const char *folder)
{
    char *path = text[0] == '/' || text[0] == '~' ? path_absolute(text) : path_join(folder, text);
    char *at = strrchr(path, '@');
    bool found = file_exists(path);
    if (!found && at != NULL) {
        *at = '\0';
        found = file_exists(path);
    }
    return found;
}

const char *config_file_part(const char *choice, const char *folder)
{
    if (names_a_file(choice, folder))
        return choice;
    for (const char *at = strchr(choice, ':'); at != NULL; at = strchr(at + 1, ':')) {
        if (at[1] != '\0' && names_a_file(at + 1, folder))
            return at + 1;
    }
    const size_t length = strcspn(choice, ":/");
    return choice[length] == ':' ? choice + length + 1 : choice;
}
