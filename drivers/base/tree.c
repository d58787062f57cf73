#include "base/tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "base/platform.h"

#define OPEN_FOLDER (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

typedef struct TreeNode {
    char *name;
    mode_t mode;
    int64_t size;
    struct timespec changed;
    struct TreeNode *children; /* sorted by name */
    size_t child_count;
} TreeNode;

struct TreeImage {
    char *source;
    TreeNode root;
    time_t copy_date;
};

/* Everything works from folder descriptors, so that no path is resolved twice or through a link. */
static bool list_names(int folder, List *names)
{
    const int fd = openat(folder, ".", OPEN_FOLDER);
    DIR *dir = fd >= 0 ? fdopendir(fd) : NULL;
    if (dir == NULL)
        return false;
    for (const struct dirent *entry = readdir(dir); entry != NULL; entry = readdir(dir)) {
        if (!str_equal(entry->d_name, ".") && !str_equal(entry->d_name, ".."))
            list_add(names, entry->d_name);
    }
    closedir(dir);
    return true;
}

/*
 * Not nftw(), which goes by paths: root removes folders that the servers' account can write to, and
 * that account could swap one for a link on the way.
 */
static bool remove_at(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
        return true;
    const int folder = openat(parent, name, OPEN_FOLDER);
    if (folder < 0)
        return false;
    List names = {0};
    list_names(folder, &names);
    for (size_t i = 0; i < names.count; i++)
        remove_at(folder, names.items[i]);
    list_free(&names);
    close(folder);
    return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

bool tree_remove(const char *path)
{
    return remove_at(AT_FDCWD, path);
}

static bool scan(int parent, const char *name, TreeNode *node)
{
    struct stat status;
    node->name = str_copy(name);
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return false;
    node->mode = status.st_mode;
    node->size = status.st_size;
    node->changed = PLATFORM_MTIME(status);
    if (!S_ISDIR(status.st_mode))
        return true;
    const int folder = openat(parent, name, OPEN_FOLDER);
    if (folder < 0)
        return false;
    List names = {0};
    bool ok = list_names(folder, &names);
    list_sort(&names);
    node->children = mem_alloc(names.count, sizeof(TreeNode));
    for (size_t i = 0; i < names.count; i++)
        ok = scan(folder, names.items[i], &node->children[node->child_count++]) && ok;
    list_free(&names);
    close(folder);
    return ok;
}

static void free_node(TreeNode *node)
{
    for (size_t i = 0; i < node->child_count; i++)
        free_node(&node->children[i]);
    mem_free(node->children);
    mem_free(node->name);
}

static void add_to_summary(const TreeNode *node, TreeSummary *summary)
{
    if (S_ISREG(node->mode)) {
        summary->files++;
        summary->bytes += node->size;
        summary->digest = digest_int(summary->digest, node->size);
        summary->digest = digest_int(summary->digest, node->changed.tv_sec);
        summary->digest = digest_int(summary->digest, node->changed.tv_nsec);
    }
    for (size_t i = 0; i < node->child_count; i++) {
        summary->digest = digest_string(summary->digest, node->children[i].name);
        add_to_summary(&node->children[i], summary);
    }
}

TreeSummary tree_summarise(const char *path)
{
    TreeNode root = {0};
    TreeSummary summary = {.digest = DIGEST_START};
    scan(AT_FDCWD, path, &root);
    add_to_summary(&root, &summary);
    free_node(&root);
    return summary;
}

TreeImage *tree_image_new(const char *source, Error *err)
{
    TreeImage *image = mem_alloc(1, sizeof *image);
    image->source = str_copy(source);
    /*
     * Copies are dated long ago, so that any later write shows however coarse the clock is. Each
     * image has its own date, so that another's file of the same name and size does not pass.
     */
    static atomic_int images;
    image->copy_date = 1000000000 + 2 * (time_t)images++;
    if (scan(AT_FDCWD, source, &image->root))
        return image;
    error_set_errno(err, "could not read all of \"%s\"", source);
    tree_image_free(image);
    return NULL;
}

void tree_image_free(TreeImage *image)
{
    if (image == NULL)
        return;
    free_node(&image->root);
    mem_free(image->source);
    mem_free(image);
}

typedef struct {
    const Account *owner;
    bool shared; /* link where possible, and let everyone read */
    time_t date;
} CopyRules;

static mode_t mode_for(const TreeNode *node, const CopyRules *rules)
{
    const mode_t opened = (node->mode & S_IXUSR) != 0 ? 0755 : 0644;
    return rules->shared ? opened : (mode_t)(node->mode & 0777);
}

static bool set_owner_and_mode(int fd, const TreeNode *node, const CopyRules *rules)
{
    return (rules->owner == NULL || fchown(fd, rules->owner->uid, rules->owner->gid) == 0) &&
           fchmod(fd, mode_for(node, rules)) == 0;
}

static bool copy_content(int from, int to, int64_t size)
{
    char block[65536];
    while (size > 0) {
        const ssize_t length = read(from, block, sizeof block);
        if (length == 0)
            errno = EIO;
        if (length <= 0 || !file_write_all(to, block, (size_t)length))
            return false;
        size -= length;
    }
    return true;
}

/* `old` describes what is there now, or is NULL. Writing in place keeps the file's blocks. */
static bool copy_file(int source, int target, const TreeNode *node, const struct stat *old,
                      const CopyRules *rules)
{
    const int from = openat(source, node->name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (from < 0)
        return false;
    const int to = openat(target, node->name, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    const struct timespec dates[2] = {{.tv_sec = rules->date}, {.tv_sec = rules->date}};
    const bool ok = to >= 0 && (old != NULL || set_owner_and_mode(to, node, rules)) &&
                    copy_content(from, to, node->size) &&
                    (old == NULL || old->st_size <= node->size || ftruncate(to, node->size) == 0) &&
                    futimens(to, dates) == 0;
    const int code = errno;
    close(from);
    if (to >= 0)
        close(to);
    errno = code;
    return ok;
}

static bool copy_link(int source, int target, const char *name)
{
    char destination[PATH_MAX] = {0};
    return readlinkat(source, name, destination, sizeof destination - 1) >= 0 &&
           remove_at(target, name) && symlinkat(destination, target, name) == 0;
}

static bool restore_folder(int source, const char *source_name, int target, const char *target_name,
                           const TreeNode *node, const CopyRules *rules);

static bool restore_child(int source, int target, const TreeNode *node, const CopyRules *rules)
{
    if (S_ISDIR(node->mode))
        return restore_folder(source, node->name, target, node->name, node, rules);
    if (S_ISLNK(node->mode))
        return copy_link(source, target, node->name);
    if (!S_ISREG(node->mode))
        return true;
    struct stat old;
    bool there = fstatat(target, node->name, &old, AT_SYMLINK_NOFOLLOW) == 0;
    if (there && (!S_ISREG(old.st_mode) || old.st_nlink > 1))
        there = !remove_at(target, node->name);
    if (there && old.st_size == node->size && PLATFORM_MTIME(old).tv_sec == rules->date)
        return true;
    const mode_t needed = mode_for(node, rules) & 0555;
    if (rules->shared && (node->mode & needed) == needed &&
        linkat(source, node->name, target, node->name, 0) == 0)
        return true;
    return copy_file(source, target, node, there ? &old : NULL, rules);
}

static int compare_to_node(const void *name, const void *node)
{
    return strcmp(name, ((const TreeNode *)node)->name);
}

static bool remove_extra_files(int folder, const TreeNode *node)
{
    List names = {0};
    bool ok = list_names(folder, &names);
    for (size_t i = 0; ok && i < names.count; i++) {
        if (!bsearch(names.items[i], node->children, node->child_count, sizeof(TreeNode),
                     compare_to_node))
            ok = remove_at(folder, names.items[i]);
    }
    list_free(&names);
    return ok;
}

static bool restore_folder(int source, const char *source_name, int target, const char *target_name,
                           const TreeNode *node, const CopyRules *rules)
{
    const bool created = mkdirat(target, target_name, 0700) == 0;
    if (!created && errno != EEXIST)
        return false;
    const int from = openat(source, source_name, OPEN_FOLDER);
    const int to = openat(target, target_name, OPEN_FOLDER);
    bool ok = from >= 0 && to >= 0 &&
              (created ? set_owner_and_mode(to, node, rules) : remove_extra_files(to, node));
    for (size_t i = 0; ok && i < node->child_count; i++)
        ok = !interrupt_pending() && restore_child(from, to, &node->children[i], rules);
    const int code = errno;
    if (from >= 0)
        close(from);
    if (to >= 0)
        close(to);
    errno = code;
    return ok;
}

static bool restore(const TreeImage *image, const char *copy, CopyRules rules, Error *err)
{
    rules.date = image->copy_date;
    return restore_folder(AT_FDCWD, image->source, AT_FDCWD, copy, &image->root, &rules) ||
           (interrupt_check(err) &&
            FAIL_ERRNO(err, "could not copy \"%s\" to \"%s\"", image->source, copy));
}

bool tree_image_restore(const TreeImage *image, const char *copy, const Account *owner, Error *err)
{
    return restore(image, copy, (CopyRules){.owner = owner}, err);
}

static bool copy_tree(const char *source, const char *copy, CopyRules rules, Error *err)
{
    TreeImage *image = tree_image_new(source, err);
    const bool ok = image != NULL && restore(image, copy, rules, err);
    tree_image_free(image);
    return ok;
}

bool tree_share(const char *source, const char *copy, Error *err)
{
    return copy_tree(source, copy, (CopyRules){.shared = true}, err);
}

bool tree_move(const char *source, const char *target, Error *err)
{
    if (rename(source, target) == 0)
        return true;
    if (errno != EXDEV)
        return FAIL_ERRNO(err, "could not move \"%s\" to \"%s\"", source, target);
    const bool ok = copy_tree(source, target, (CopyRules){0}, err);
    tree_remove(ok ? source : target);
    return ok;
}
