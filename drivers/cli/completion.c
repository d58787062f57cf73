#include "cli/completion.h"

#include <string.h>

#include "base/assets.h"
#include "base/file.h"

/* `pattern` is FOLDER/, a star and an ending. */
static void add_shipped(List *words, const char *pattern)
{
    const char *ending = path_name(pattern) + 1;
    List files = {0};
    Error ignored;
    if (!file_list(assets_path(path_folder(pattern)), &files, &ignored))
        return;
    for (size_t i = 0; i < files.count; i++) {
        if (str_ends_with(files.items[i], ending))
            list_add(words, path_stem(files.items[i]));
    }
}

static List values_of(const Option *option)
{
    List words = option_choices(option);
    List offers = {0};
    list_add_split(&offers, option->offers != NULL ? option->offers : "", " ");
    for (size_t i = 0; i < offers.count; i++) {
        if (strchr(offers.items[i], '*') != NULL)
            add_shipped(&words, offers.items[i]);
        else
            list_add(&words, offers.items[i]);
    }
    return words;
}

List completion_words(const OptionTable *table, const char *flag)
{
    List words = {0};
    const Option *option;
    for (size_t i = 0; (option = option_at(table, i)) != NULL; i++) {
        const char *name = str_format("--%s", option->name);
        if (flag == NULL)
            list_add(&words, name);
        else if (str_equal(flag, name) ||
                 (option->letter != '\0' && str_equal(flag, str_format("-%c", option->letter))))
            return values_of(option);
    }
    if (flag == NULL)
        list_add(&words, "--help");
    return words;
}
