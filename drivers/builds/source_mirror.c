#include "builds/source_mirror.h"

#include <ctype.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/progress.h"
#include "base/redact.h"
#include "builds/source_git.h"

#define SHORTEST_HASH 7
#define FULL_HASH 40

size_t mirror_url_length(const char *text)
{
    const size_t first = strcspn(text, "@:/");
    size_t path = 0;
    if (!isalpha((unsigned char)text[0]))
        return 0;
    if (str_starts_with(text + first, "://")) {
        const char *host = text + first + strlen("://");
        path = (size_t)(host - text) + strcspn(host, "/");
        /* What is no port after a colon is a password with a slash, which we could not hide. */
        const char *port = text + path;
        while (port > host && strchr("@:]", port[-1]) == NULL)
            port--;
        if (port > host && port[-1] == ':' && port + strspn(port, "0123456789") != text + path)
            return 0;
    } else if (text[first] == '@') {
        path = first + 1 + strcspn(text + first + 1, "@:/+");
        if (text[path] != ':')
            return 0;
    }
    return path > 0 && text[path] != '\0' ? path + strcspn(text + path, "@") : 0;
}

char *mirror_public_url(const char *url)
{
    const char *user = strstr(url, "://");
    if (user == NULL)
        return str_copy(url);
    user += strlen("://");
    const char *host = user + strcspn(user, "/");
    while (host > user && host[-1] != '@')
        host--;
    /* ssh needs its user. Over HTTP a token often stands in that place. */
    const bool keep_user = host > user && str_starts_with(url, "ssh://");
    const size_t kept = (size_t)(user - url) + (keep_user ? strcspn(user, ":@") : 0);
    return str_format("%.*s%s%.*s", (int)kept, url, keep_user ? "@" : "", (int)strcspn(host, "?"),
                      host);
}

static void explain_failure(const char *url, Error *err)
{
    if (err->kind == ERROR_INTERRUPTED)
        return;
    char *shown = mirror_public_url(url);
    char *detail = redact_uris(str_replaced(err->detail, url, shown));
    error_set(err, ERROR_INPUT, "could not read the repository %s", shown);
    error_detail(err, "%s", detail);
    error_hint(err, "Check it with `git ls-remote`. git cannot ask for a password here.");
}

/* The hash for a name in the output of ls-remote, in git's own order of preference. */
static char *listed_hash(const char *listing, const char *name)
{
    static const char *const forms[][2] = {
        {"", ""}, {"refs/", ""}, {"refs/tags/", "^{}"}, {"refs/tags/", ""}, {"refs/heads/", ""}};
    char *hash = NULL;
    for (size_t i = 0; hash == NULL && i < COUNT_OF(forms); i++) {
        char *line_end = str_format("\t%s%s%s\n", forms[i][0], name, forms[i][1]);
        const char *end = strstr(listing, line_end);
        const char *start = end;
        while (start != NULL && start > listing && start[-1] != '\n')
            start--;
        hash = end != NULL ? str_copy_bytes(start, (size_t)(end - start)) : NULL;
    }
    return hash;
}

static char *ask_remote(const char *url, const char *name, Error *err)
{
    Text listing = {0};
    char *peeled = str_format("%s^{}", name);
    const bool ok = git_run("/", &listing, err, "ls-remote", "--", url, name, peeled, NULL);
    char *hash = ok ? listed_hash(text_string(&listing), name) : NULL;
    if (!ok) {
        explain_failure(url, err);
    } else if (hash == NULL) {
        char *shown = mirror_public_url(url);
        error_set(err, ERROR_INPUT, "\"%s\" is no branch or tag of %s", name, shown);
        error_hint(err, "`git ls-remote` lists them.");
    }
    return hash;
}

static char *hash_of(const char *url, const char *name, Error *err)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static Pairs answers;
    if (strlen(name) >= SHORTEST_HASH && name[strspn(name, "0123456789abcdef")] == '\0')
        return str_copy(name);
    char *question = str_format("%s %s", url, name);
    pthread_mutex_lock(&mutex);
    const char *known = pairs_get(&answers, question);
    char *hash = known != NULL ? str_copy(known) : ask_remote(url, name, err);
    if (hash != NULL)
        pairs_set(&answers, question, hash);
    pthread_mutex_unlock(&mutex);
    return hash;
}

char *mirror_pin(const char *url, const char *ref, Error *err)
{
    char *name = str_copy_bytes(ref, strcspn(ref, "^~"));
    char *hash = hash_of(url, name, err);
    return hash != NULL ? str_format("%s%s", hash, ref + strlen(name)) : NULL;
}

MutableEntry *mirror_open(const char *url, Error *err)
{
    char *shown = mirror_public_url(url);
    const Label key = digest_label(digest_string(DIGEST_START, shown));
    MutableEntry *mirror = cache_mutable_open("mirrors", key.text, shown, MUTABLE_ALONE, err);
    if (mirror == NULL || git_run(cache_mutable_folder(mirror), NULL, err, "init", "--quiet",
                                  "--bare", "--template=", NULL))
        return mirror;
    cache_mutable_close(mirror);
    return NULL;
}

/* The URL is never written to the mirror's configuration, and git leaves no job running. */
static bool fetch(const char *folder, const char *url, const char *refspec, const char *tags,
                  Error *err)
{
    const bool ok = git_run(folder, NULL, err, "-c", "gc.auto=0", "-c", "maintenance.auto=false",
                            "fetch", "--quiet", "--force", tags, "--", url, refspec, NULL);
    char *record = path_join(folder, "FETCH_HEAD");
    unlink(record);
    return ok;
}

bool mirror_fetch(const MutableEntry *mirror, const char *url, const char *revision, Error *err)
{
    const char *folder = cache_mutable_folder(mirror);
    char *hash = str_copy_bytes(revision, strcspn(revision, "^~"));
    /* A fetch that was cut short may have left a commit without its files. */
    bool ok = git_run(folder, NULL, err, "rev-list", "--quiet", "--objects", hash, "--not", "--all",
                      "--", NULL);
    if (!ok) {
        char *shown = mirror_public_url(url);
        char *refspec = str_format("%s:refs/fetched/commit-%s", hash, hash);
        progress_step("fetching %.12s from %s", hash, shown);
        /* A short hash cannot be asked for, and some servers refuse a full one too. */
        ok = (strlen(hash) >= FULL_HASH && fetch(folder, url, refspec, "--no-tags", err)) ||
             fetch(folder, url, "refs/heads/*:refs/heads/*", "--tags", err);
        if (!ok)
            explain_failure(url, err);
    }
    return ok;
}
