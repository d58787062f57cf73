#include "repeat/repeat_folder.h"

#include <string.h>

#include "base/file.h"
#include "base/privacy.h"

bool repeat_folder_write(const RepeatFolder *folder, const char *name, const char *content,
                         Error *err)
{
    return file_write_string(path_join(folder->path, name), content, err);
}

void repeat_folder_need(RepeatFolder *folder, const char *check, const char *sentence)
{
    if (!list_add_once(&folder->needs, sentence))
        return;
    text_addf(&folder->checks, "%s ", check);
    text_add_shell_word(&folder->checks, sentence);
    text_add_char(&folder->checks, '\n');
}

const char *repeat_folder_hide(RepeatFolder *folder, const char *name, const char *value)
{
    if (privacy_value_is_harmless(value) || str_equal(name, ACTION_VARIABLE) ||
        (str_equal(name, "unlogged") && str_equal(value, "UNLOGGED")))
        return NULL;
    const char *key = str_format("%s=%s", name, value);
    if (pairs_get(&folder->hidden, key) == NULL) {
        size_t earlier = 0;
        for (size_t i = 0; i < folder->hidden.count; i++)
            earlier += strncmp(folder->hidden.items[i].name, key, strlen(name) + 1) == 0;
        const char *variable = str_format("VALUE%zu", folder->hidden.count + 1);
        pairs_set(&folder->hidden, key, variable);
        repeat_folder_need(folder, str_format("put_back_variable \"${%s-}\"", variable),
                           str_format("Set %s in the environment to %s value of :%s.", variable,
                                      earlier == 0 ? "the" : "the next", name));
    }
    return pairs_get(&folder->hidden, key);
}

/* Each of our own files starts with its kind and a number, or is one of two. */
static bool may_be_ours(const char *name)
{
    const char *number = name + strspn(name, "abcdefghijklmnopqrstuvwxyz");
    const size_t digits = strspn(number, "0123456789");
    return (number > name && digits > 0 && number[digits] == '-') || name[0] == '.' ||
           str_equal(name, "run.sh") || str_equal(name, "README");
}

const char *repeat_folder_original(RepeatFolder *folder, const char *path)
{
    if (pairs_get(&folder->originals, path) == NULL) {
        const char *name = path_name(path);
        bool taken = may_be_ours(name);
        for (size_t i = 0; i < folder->originals.count; i++)
            taken = taken || str_equal(folder->originals.items[i].value, name);
        pairs_set(&folder->originals, path,
                  taken ? str_format("original%zu-%s", folder->originals.count + 1, name) : name);
    }
    return pairs_get(&folder->originals, path);
}

char *repeat_file_name(const char *kind, size_t number, const char *name, const char *ending)
{
    return str_format("%s%zu-%s.%s", kind, number, path_plain_name(name), ending);
}

char *repeat_script_name(const Arms *arms, const Workload *workload, size_t script)
{
    size_t number = script + 1;
    for (Workload *const *earlier = arms->workloads; *earlier != workload; earlier++)
        number += (*earlier)->script_count;
    return repeat_file_name("script", number, workload->name, "sql");
}

char *repeat_setup_name(const Arms *arms, const DatasetSpec *spec)
{
    size_t index = 0;
    while (arms->specs[index] != spec)
        index++;
    return repeat_file_name(
        "setup", index + 1,
        spec->setup != NULL && spec->base == NULL ? "custom" : spec->description, "sql");
}

char *repeat_action_name(const Arms *arms, const Action *action)
{
    size_t index = 0;
    while (index < arms->action_count && arms->actions[index] != action)
        index++;
    return repeat_file_name("action", index + 1, action->name, "sql");
}
