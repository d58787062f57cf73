#include "builds/relink.h"

#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/number.h"
#include "base/tree.h"
#include "builds/elf_shuffle.h"
#include "builds/shell_words.h"
#include "builds/source_git.h"

/* The kept command has no output, and this word in place of all the objects. */
#define COMMAND_FILE "command"
#define OBJECTS_WORD "OBJECTS"
#define LARGEST_OBJECT GIGABYTE

/* The name comes from the path in the tree, so that two builds order their objects alike. */
static bool write_kept(const char *kept, const char *path, const Text *object, Error *err)
{
    char *name = str_replaced(path, "/", "+");
    char *copy = str_format("%s/_%s", kept, name);
    return file_write(copy, text_string(object), object->length, err);
}

static bool keep_object(const char *folder, const char *path, const char *kept, Error *err)
{
    Text object = {0};
    char *source = path_join(folder, path);
    return file_read(source, LARGEST_OBJECT, &object, err) && write_kept(kept, path, &object, err);
}

/* Linkers trace a member as ARCHIVE(MEMBER) or (ARCHIVE)MEMBER, and a thin archive's as a path. */
static bool is_traced(const char *trace, const char *member)
{
    const char *name = path_name(member);
    for (const char *at = strstr(trace, name); at != NULL; at = strstr(at + 1, name)) {
        if ((at == trace || strchr("()/\n", at[-1]) != NULL) &&
            strchr(")\n", at[strlen(name)]) != NULL)
            return true;
    }
    return false;
}

/* Hashing, sorting and CRCs are in archives, whose members would always come last. */
static bool keep_members(const char *folder, const char *archive, const char *trace,
                         const char *kept, Error *err)
{
    List argv = {0};
    List members = {0};
    Text output = {0};
    list_add_each(&argv, "ar", "t", archive, NULL);
    bool ok = source_run_in(folder, &argv, &output, err);
    list_add_split(&members, text_string(&output), "\n");
    for (size_t i = 0; ok && i < members.count; i++) {
        if (!is_traced(trace, members.items[i]))
            continue;
        argv = (List){0};
        text_clear(&output);
        list_add_each(&argv, "ar", "p", archive, members.items[i], NULL);
        char *path = path_join(archive, path_name(members.items[i]));
        ok = source_run_in(folder, &argv, &output, err) && write_kept(kept, path, &output, err);
    }
    return ok;
}

static bool keep_inputs(const List *words, const char *folder, const char *trace, const char *kept,
                        Error *err)
{
    List rest = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < words->count; i++) {
        const char *word = words->items[i];
        const bool in_tree = word[0] != '-' && word[0] != '/';
        if (str_equal(word, "-o")) {
            i++;
        } else if (in_tree && str_ends_with(word, ".a")) {
            ok = keep_members(folder, word, trace, kept, err);
        } else if (in_tree && str_ends_with(word, ".o")) {
            ok = keep_object(folder, word, kept, err);
            if (!list_has(&rest, OBJECTS_WORD))
                list_add(&rest, OBJECTS_WORD);
        } else if (i > 0 || !str_equal(path_name(word), "ccache")) {
            list_add(&rest, word);
        }
    }
    char *path = path_join(kept, COMMAND_FILE);
    char *command = list_shell_command(&rest);
    ok = ok && file_write_string(path, command, err);
    return ok;
}

static bool read_command(const char *command, List *words, Error *err)
{
    if (!shell_words_add(words, command) || !list_has(words, "-o"))
        return FAIL(err, ERROR_SYSTEM, "the server's link command was not found");
    for (size_t i = 0; i < words->count; i++) {
        if (str_starts_with(words->items[i], "-flto"))
            return FAIL(err, ERROR_SYSTEM, "link-time optimisation chooses its own order");
    }
    return true;
}

bool relink_keep(const char *command, const char *folder, const char *kept, Error *err)
{
    List words = {0};
    List traced = {0};
    Text trace = {0};
    char *trial = path_join(kept, "trial");
    bool ok = read_command(command, &words, err);
    list_add_all(&traced, &words);
    list_add(&traced, "-Wl,-t,-t");
    ok = ok && source_run_in(folder, &traced, &trace, err) && file_make_folders(kept, err) &&
         keep_inputs(&words, folder, text_string(&trace), kept, err) && relink(kept, 0, trial, err);
    tree_remove(ok ? trial : kept);
    return ok;
}

static bool write_shuffled(const char *kept, const char *name, uint64_t seed, const char *folder,
                           Error *err)
{
    Text object = {0};
    char *source = path_join(kept, name);
    char *target = path_join(folder, name);
    return file_read(source, LARGEST_OBJECT, &object, err) &&
           (elf_shuffle(&object, seed) ||
            FAIL(err, ERROR_SYSTEM, "\"%s\" is no 64-bit ELF object", name)) &&
           file_write(target, object.data, object.length, err);
}

/*
 * Writes the objects into `folder`, and adds their names in the seed's order. No padding is needed:
 * the sizes of whatever comes before a function already put it at any multiple of its alignment.
 */
static bool add_objects(List *argv, const char *kept, uint64_t seed, const char *folder, Error *err)
{
    List names = {0};
    List ranked = {0};
    bool ok = file_list(kept, &names, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        const char *name = names.items[i];
        if (!str_ends_with(name, ".o"))
            continue;
        ok = write_shuffled(kept, name, seed, folder, err);
        list_add_owned(&ranked,
                       str_format("%s %s", digest_label(shuffle_rank(seed, name)).text, name));
    }
    list_sort(&ranked);
    for (size_t i = 0; i < ranked.count; i++)
        list_add(argv, strchr(ranked.items[i], ' ') + 1);
    return ok;
}

/* Runs the kept command in `folder`, with `objects` in place of the word for them. */
static bool run_linker(const char *kept, const List *objects, const char *folder,
                       const char *program, Error *err)
{
    List words = {0};
    List argv = {0};
    Text command = {0};
    char *path = path_join(kept, COMMAND_FILE);
    if (!file_read(path, MEGABYTE, &command, err))
        return false;
    if (!shell_words_add(&words, text_string(&command)))
        return FAIL(err, ERROR_SYSTEM, "\"%s\" is cut short", path);
    for (size_t i = 0; i < words.count; i++) {
        if (str_equal(words.items[i], OBJECTS_WORD))
            list_add_all(&argv, objects);
        else
            list_add(&argv, words.items[i]);
    }
    list_add_each(&argv, "-o", program, NULL);
    return source_run_in(folder, &argv, NULL, err);
}

bool relink(const char *kept, uint64_t seed, const char *program, Error *err)
{
    List objects = {0};
    char *folder = str_format("%s.objects", program);
    const bool ok = file_make_folders(folder, err) &&
                    add_objects(&objects, kept, seed, folder, err) &&
                    run_linker(kept, &objects, folder, program, err);
    tree_remove(folder);
    return ok;
}

bool relink_with(const char *kept, const Pairs *replacements, const List *more, const char *program,
                 Error *err)
{
    List names = {0};
    List objects = {0};
    if (!file_list(kept, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *replacement = pairs_get(replacements, names.items[i]);
        if (str_ends_with(names.items[i], ".o"))
            list_add(&objects, replacement != NULL ? replacement : names.items[i]);
    }
    list_add_all(&objects, more);
    return run_linker(kept, &objects, kept, program, err);
}
