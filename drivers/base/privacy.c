#include "base/arena.h"
#include "base/privacy.h"

#include <pthread.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "base/list.h"
#include "base/mem.h"
#include "base/redact.h"
#include "base/text.h"

/* Names that every machine has, and our own replacements. */
static const char anonymous[] = "postgres postgresql pgsql root nobody localhost localdomain "
                                "partbench user host 127.0.0.1 ::1";

/* Possible user and host names that also stand in plans, SQL, compiler flags and versions. */
static const char vocabulary[] =
    "admin aggregate alpine amazon append apple arch bench benchmark bitmap build builder cache "
    "centos check clang client clients commit compare config cost count custom data database "
    "debian "
    "debug default delete devel disk docker driver enable error false fedora filter freebsd from "
    "function gather generic group hash heap include index insert intel into join level limit "
    "linux "
    "list local lock locks logged loop loops main master memory merge never node none null only "
    "order output parallel partition parts patch patched perf pgbench plan prepared public query "
    "range read release report result rows scan schema select server shared simple size sort "
    "source "
    "static table temp test text time true type ubuntu update value values wall where width with "
    "work worker workers write";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Pairs registered;

static void add_secret(Pairs *secrets, const char *text, const char *replacement)
{
    if (text != NULL && text[strspn(text, "/")] != '\0' && !str_is_among(text, anonymous) &&
        pairs_get(secrets, text) == NULL)
        pairs_set(secrets, text, replacement);
}

void privacy_add_secret(const char *text, const char *replacement)
{
    pthread_mutex_lock(&lock);
    Arena *callers = arena_switch(arena_of_run());
    add_secret(&registered, text, replacement);
    arena_switch(callers);
    pthread_mutex_unlock(&lock);
}

void privacy_forget(void)
{
    pthread_mutex_lock(&lock);
    pairs_free(&registered);
    pthread_mutex_unlock(&lock);
}

static void add_home(Pairs *secrets, const char *home)
{
    if (home == NULL || home[0] != '/' || str_equal(home, "/tmp"))
        return;
    char *path = str_copy_bytes(home, strlen(home) - (str_ends_with(home, "/") ? 1 : 0));
    add_secret(secrets, path, "~");
    mem_free(path);
}

/* Asked once, since the answer may come over the network. */
static Pairs machine;
static pthread_once_t machine_once = PTHREAD_ONCE_INIT;

static void learn_machine(void)
{
    Arena *callers = arena_switch(arena_of_run());
    char room[16384];
    struct passwd entry;
    struct passwd *account = NULL;
    if (getpwuid_r(getuid(), &entry, room, sizeof room, &account) == 0 && account != NULL) {
        add_home(&machine, account->pw_dir);
        add_secret(&machine, account->pw_name, "USER");
    }
    char host[256] = {0};
    if (gethostname(host, sizeof host - 1) == 0) {
        add_secret(&machine, host, "HOST");
        host[strcspn(host, ".")] = '\0';
        add_secret(&machine, host, "HOST");
    }
    arena_switch(callers);
}

static int compare_longest_first(const void *a, const void *b)
{
    const char *left = ((const Pair *)a)->name;
    const char *right = ((const Pair *)b)->name;
    if (strlen(left) != strlen(right))
        return strlen(left) > strlen(right) ? -1 : 1;
    return strcmp(left, right);
}

/* Longest first, so that a folder under the home folder is still there to be found. */
static Pairs all_secrets(void)
{
    static const char *const user_variables[] = {"USER", "LOGNAME", "SUDO_USER"};
    Pairs secrets = {0};
    pthread_once(&machine_once, learn_machine);
    pairs_set_all(&secrets, &machine);
    add_home(&secrets, getenv("HOME"));
    for (size_t i = 0; i < COUNT_OF(user_variables); i++)
        add_secret(&secrets, getenv(user_variables[i]), "USER");
    pthread_mutex_lock(&lock);
    pairs_set_all(&secrets, &registered);
    pthread_mutex_unlock(&lock);
    if (secrets.count > 1)
        qsort(secrets.items, secrets.count, sizeof(Pair), compare_longest_first);
    return secrets;
}

/* Replacing such a word everywhere would wreck the text, and show what the word was. */
static bool is_ordinary(const char *word)
{
    const size_t length = strlen(word);
    const bool release =
        str_starts_with(word, "pg") && length == 2 + strspn(word + 2, "0123456789");
    return length <= 3 || strspn(word, "0123456789") == length || release ||
           str_is_among(word, vocabulary);
}

static char *redact_secrets(char *text, const Pairs *secrets, bool paths)
{
    for (size_t i = 0; i < secrets->count; i++) {
        const Pair *secret = &secrets->items[i];
        if ((secret->name[0] == '/') != paths || strstr(text, secret->name) == NULL)
            continue;
        text = !paths && is_ordinary(secret->name)
                   ? redact_in_context(text, secret->name, secret->value)
                   : redact_whole(text, secret->name, secret->value);
    }
    return text;
}

char *privacy_scrub(const char *text)
{
    Pairs secrets = all_secrets();
    /* Paths before names, or /home/ann would end as /home/USER. */
    char *clean = redact_homes(redact_secrets(str_copy(text), &secrets, true));
    clean = redact_passwords(redact_uris(redact_secrets(clean, &secrets, false)));
    pairs_free(&secrets);
    return clean;
}
