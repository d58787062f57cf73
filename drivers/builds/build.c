#include "builds/build.h"

#include <string.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "builds/build_install.h"
#include "builds/release.h"
#include "builds/source.h"

#define RELEASE_PREFIX "release:"
#define SOURCE_PREFIX "git:"

static const char *after(const char *spec, const char *prefix)
{
    return spec != NULL && str_starts_with(spec, prefix) ? spec + strlen(prefix) : NULL;
}

static char *script_state_bindir(Error *err)
{
    List bindirs = {0};
    char *found = NULL;
    install_add_servers(&bindirs);
    error_set(err, ERROR_INPUT, "found no PostgreSQL server on this machine");
    error_hint(err, "Install one (`make deps`), or name a build: --build NAME=PATH or "
                    "--build NAME=release:18.");
    for (size_t i = 0; found == NULL && i < bindirs.count; i++) {
        if (install_check(bindirs.items[i], err))
            found = str_copy(bindirs.items[i]);
    }
    if (found != NULL)
        *err = (Error){0};
    return found;
}

static char *installed_bindir(const char *spec, Error *err)
{
    if (spec == NULL)
        return script_state_bindir(err);
    if (strstr(spec, "://") == NULL)
        return install_bindir(spec, err);
    /* Not quoted, as it may hold a password. */
    error_set(err, ERROR_INPUT, "a URL names no installed build");
    error_hint(err, "A running server's URL starts with postgresql://.");
    return NULL;
}

bool build_check_spec(const char *spec, Error *err)
{
    if (after(spec, RELEASE_PREFIX) != NULL)
        return release_check(after(spec, RELEASE_PREFIX), err);
    if (after(spec, SOURCE_PREFIX) != NULL)
        return source_check(after(spec, SOURCE_PREFIX), err);
    char *bindir = installed_bindir(spec, err);
    return bindir != NULL && install_check(bindir, err);
}

bool build_needs_work(const char *spec, const SourceOptions *options)
{
    if (after(spec, SOURCE_PREFIX) != NULL)
        return source_needs_work(after(spec, SOURCE_PREFIX), options);
    return after(spec, RELEASE_PREFIX) != NULL && release_needs_work(after(spec, RELEASE_PREFIX));
}

static Build *resolve(const char *spec, const SourceOptions *options, Error *err)
{
    if (after(spec, SOURCE_PREFIX) != NULL)
        return source_resolve(after(spec, SOURCE_PREFIX), options, err);
    if (after(spec, RELEASE_PREFIX) != NULL)
        return release_resolve(after(spec, RELEASE_PREFIX), err);
    char *bindir = installed_bindir(spec, err);
    return bindir != NULL ? install_describe(bindir, err) : NULL;
}

Build *build_resolve(const char *spec, const SourceOptions *options, Error *err)
{
    Build *build = resolve(spec, options, err);
    /* A signal cuts short the questions put to a build, so the answers may be wrong. */
    if (interrupt_check(err))
        return build;
    build_free(build);
    return NULL;
}

char *build_absolute_spec(const char *spec)
{
    if (spec == NULL)
        return NULL;
    if (after(spec, SOURCE_PREFIX) != NULL) {
        char *text = source_absolute(after(spec, SOURCE_PREFIX));
        return str_format(SOURCE_PREFIX "%s", text);
    }
    if (after(spec, RELEASE_PREFIX) != NULL || strstr(spec, "://") != NULL || spec[0] == '\0')
        return str_copy(spec);
    return path_absolute(spec);
}
