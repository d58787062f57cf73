#include "server/preload.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"

#ifdef __APPLE__
#define PRELOAD "DYLD_INSERT_LIBRARIES"
#else
#define PRELOAD "LD_PRELOAD"
#endif

char *preload_install(Scratch *scratch, const char *name, const unsigned char *bytes, size_t size,
                      Error *err)
{
    char *home = NULL;
    char *socket_folder = NULL;
    if (!scratch_new_home(scratch, &home, &socket_folder, err))
        return NULL;
    /* The loader splits its list at these, and a socket's path has neither. */
    char *path = path_join(strpbrk(home, " :") ? socket_folder : home, name);
    const bool ok = file_write(path, (const char *)bytes, size, err) &&
                    (chmod(path, 0755) == 0 || FAIL_ERRNO(err, "could not set up \"%s\"", path));
    return ok ? path : NULL;
}

static void put_first(Pairs *env, const char *name, const char *first)
{
    const char *rest = pairs_get(env, name) != NULL ? pairs_get(env, name) : getenv(name);
    pairs_set(env, name, rest != NULL ? str_format("%s:%s", first, rest) : first);
}

void preload_add(Pairs *env, const char *library)
{
    put_first(env, PRELOAD, library);
    /* A server with AddressSanitizer would not start behind another library. */
    put_first(env, "ASAN_OPTIONS", "verify_asan_link_order=0");
}
