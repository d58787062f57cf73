#include "server/uri.h"

#include <string.h>

#include "base/list.h"
#include "base/privacy.h"
#include "base/text.h"
#include "server/conn.h"

bool uri_names_server(const char *spec)
{
    return str_starts_with(spec, "postgresql://") || str_starts_with(spec, "postgres://");
}

typedef enum { URI_INVALID, URI_PUBLIC, URI_SECRET } UriKind;

/* Also has privacy_scrub() remove the URI's secrets from now on. */
static UriKind classify(const char *uri)
{
    PQconninfoOption *options = PQconninfoParse(uri, NULL);
    bool valid = options != NULL;
    bool secret = false;
    for (const PQconninfoOption *option = options; valid && option->keyword != NULL; option++) {
        const char *value = option->val;
        if (value == NULL || value[0] == '\0')
            continue;
        /* A bare @ or / in a password spills the rest of it into the port, host or database. */
        if (conn_is_secret(option->keyword)) {
            privacy_add_secret(value, "***");
            secret = true;
        } else if (str_equal(option->keyword, "port")) {
            valid = value[strspn(value, "0123456789,")] == '\0';
        } else if (str_has_word("host dbname", option->keyword)) {
            valid = strchr(value + 1, '@') == NULL;
        }
    }
    PQconninfoFree(options);
    return !valid ? URI_INVALID : secret ? URI_SECRET : URI_PUBLIC;
}

/* libpq is asked about each parameter alone, so that those which stay keep their spelling. */
static void add_public_parameters(Text *text, const char *query)
{
    List parameters = {0};
    list_add_split(&parameters, query, "&");
    char separator = '?';
    for (size_t i = 0; i < parameters.count; i++) {
        char *alone = str_format("postgresql:///?%s", parameters.items[i]);
        if (classify(alone) == URI_PUBLIC) {
            text_addf(text, "%c%s", separator, parameters.items[i]);
            separator = '&';
        }
    }
}

char *uri_without_password(const char *spec)
{
    const char *server = spec;
    while (*server != '\0' && !uri_names_server(server))
        server++;
    const bool is_server = *server != '\0';
    const char *scheme_end = strstr(is_server ? server : spec, "://");
    if (scheme_end == NULL || strpbrk(scheme_end, "@=") == NULL)
        return str_copy(spec);
    const char *user = scheme_end + 3;
    if (is_server && classify(server) == URI_INVALID) /* any part of it may be the password */
        return str_copy_bytes(spec, (size_t)(user - spec));

    /* The last @, in case the password holds one. libpq also lets a ? stand before the first. */
    const char *host = user;
    for (const char *at = user; *at != '\0' && *at != '/' && (*at != '?' || host == user); at++)
        host = *at == '@' ? at : host;
    const char *colon = memchr(user, ':', (size_t)(host - user));
    const char *query = host + strcspn(host, is_server ? "?" : "");
    Text text = {0};
    text_add_bytes(&text, spec, (size_t)((colon != NULL ? colon : host) - spec));
    text_add_bytes(&text, host, (size_t)(query - host));
    add_public_parameters(&text, query + (*query == '?'));
    return text_take(&text);
}

bool uri_check(const char *uri, Error *err)
{
    return classify(uri) != URI_INVALID ||
           FAIL_HINT(err, ERROR_INPUT,
                     "Its form is postgresql://USER:PASSWORD@HOST:PORT/DATABASE. Write any of "
                     "@ : / ? % in a password as %40 %3A %2F %3F %25, or use ~/.pgpass.",
                     "the server's URI is not valid");
}
