#include "server/uri.h"

#include <libpq-fe.h>
#include <string.h>

#include "base/list.h"
#include "base/mem.h"
#include "base/privacy.h"
#include "base/text.h"

bool uri_names_server(const char *spec)
{
    return str_starts_with(spec, "postgresql://") || str_starts_with(spec, "postgres://");
}

char *uri_without_password(const char *spec)
{
    const char *scheme_end = strstr(spec, "://");
    if (scheme_end == NULL)
        return str_copy(spec);
    const char *user = scheme_end + 3;
    const bool is_server =
        strstr(spec, "postgresql://") != NULL || strstr(spec, "postgres://") != NULL;
    /* libpq lets a ? stand in a password, so the query starts after that. */
    const char *host = user + strcspn(user, "@/");
    const char *query = host + strcspn(host, "?");
    if (*host != '@')
        query = user + strcspn(user, "?");
    /*
     * The last @, since people leave @ and / unescaped in a server's password. In a repository's
     * URL, one after the path starts the ref.
     */
    const char *end = is_server ? query : user + strcspn(user, "/");
    const char *at = NULL;
    for (const char *next = user; next < end && next < query; next++)
        at = *next == '@' ? next : at;
    const char *colon = at != NULL ? memchr(user, ':', (size_t)(at - user)) : NULL;

    Text text = {0};
    text_add_bytes(&text, spec, (size_t)((colon != NULL ? colon : query) - spec));
    if (colon != NULL)
        text_add_bytes(&text, at, (size_t)(query - at));
    List parameters = {0};
    list_add_split(&parameters, query + (*query == '?'), "&");
    char separator = '?';
    for (size_t i = 0; i < parameters.count; i++) {
        if (strstr(parameters.items[i], "password=") == NULL &&
            strstr(parameters.items[i], "secret=") == NULL) {
            text_addf(&text, "%c%s", separator, parameters.items[i]);
            separator = '&';
        }
    }
    list_free(&parameters);
    return text_take(&text);
}

bool uri_check(const char *uri, Error *err)
{
    PQconninfoOption *options = PQconninfoParse(uri, NULL);
    bool ok = options != NULL;
    for (const PQconninfoOption *option = options; ok && option->keyword != NULL; option++) {
        const char *value = option->val != NULL ? option->val : "";
        if (strstr(option->keyword, "password") != NULL)
            privacy_add_secret(value, "***");
        else if (str_equal(option->keyword, "port"))
            ok = value[strspn(value, "0123456789,")] == '\0';
        else if (str_equal(option->keyword, "host") || str_equal(option->keyword, "dbname"))
            ok = value[0] == '\0' || strchr(value + 1, '@') == NULL;
    }
    PQconninfoFree(options);
    return ok ||
           FAIL_HINT(err, ERROR_INPUT,
                     "Its form is postgresql://USER:PASSWORD@HOST:PORT/DATABASE. Write any of "
                     "@ : / ? % in a password as %40 %3A %2F %3F %25, or use ~/.pgpass.",
                     "the server's URI is not valid");
}
