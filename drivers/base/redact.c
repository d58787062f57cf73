#include "base/redact.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/mem.h"
#include "base/text.h"

#define SPACES " \t\r\n"

typedef struct {
    const char *text; /* all of it, for looking back */
    const char *secret;
    const char *replacement;
    Text out;
} Pass;

/* Gives how many bytes at `at` it has rewritten into pass->out, or 0 to leave one as it is. */
typedef size_t (*Rule)(Pass *pass, const char *at);

static char *apply(char *text, Rule rule, const char *secret, const char *replacement)
{
    Pass pass = {.text = text, .secret = secret, .replacement = replacement};
    for (const char *at = text; *at != '\0';) {
        const size_t length = rule(&pass, at);
        if (length == 0)
            text_add_char(&pass.out, *at);
        at += length > 0 ? length : 1;
    }
    mem_free(text);
    return text_take(&pass.out);
}

static bool follows(const Pass *pass, const char *at, const char *before)
{
    const size_t length = strlen(before);
    return (size_t)(at - pass->text) >= length && strncasecmp(at - length, before, length) == 0;
}

static bool follows_name(const Pass *pass, const char *at)
{
    return at > pass->text && str_is_name_char(at[-1]);
}

static size_t uri_rule(Pass *pass, const char *at)
{
    if (!str_starts_with(at, "://"))
        return 0;
    const bool server = follows(pass, at, "postgresql") || follows(pass, at, "postgres");
    const char *host = at + 3;
    /* To the last @, since people leave @, ? and # in passwords unescaped. */
    const size_t reach = strcspn(host, SPACES "/");
    for (size_t i = 0; i < reach; i++) {
        if (at[3 + i] == '@')
            host = at + 4 + i;
    }
    const size_t host_length = server ? strcspn(host, SPACES "/?'\")") : 0;
    text_add(&pass->out, host_length > 0 ? "://HOST" : "://");
    return (size_t)(host - at) + host_length;
}

/* A server URI can also name them after its question mark. */
static size_t parameter_rule(Pass *pass, const char *at)
{
    static const char *const parameters[][2] = {
        {"host=", "HOST"}, {"hostaddr=", "HOST"}, {"user=", "USER"}};
    for (size_t i = 0; (*at == '?' || *at == '&') && i < COUNT_OF(parameters); i++) {
        if (str_starts_with(at + 1, parameters[i][0])) {
            text_addf(&pass->out, "%c%s%s", *at, parameters[i][0], parameters[i][1]);
            return 1 + strcspn(at + 1, SPACES "&'\")");
        }
    }
    return 0;
}

char *redact_uris(char *text)
{
    return apply(apply(text, uri_rule, NULL, NULL), parameter_rule, NULL, NULL);
}

static size_t quoted_length(const char *value)
{
    size_t length = 1;
    while (value[length] != '\0' && value[length] != '\n' && value[length] != value[0])
        length += value[length] == '\\' && value[length + 1] != '\0' ? 2 : 1;
    return length + (value[length] == value[0] ? 1 : 0);
}

static size_t password_rule(Pass *pass, const char *at)
{
    /* A shell word spells each of its own apostrophes like this. */
    static const char shell_quote[] = "'\\''";
    if (!follows(pass, at, "password") || (*at != '=' && *at != ' '))
        return 0;
    const char *value = at + strspn(at, " ");
    const bool assigned = *value == '=';
    value += assigned ? 1 + strspn(value + 1, " ") : 0;
    size_t length = 0;
    if (str_starts_with(value, shell_quote)) {
        const char *close = strstr(value + 4, shell_quote);
        length = close != NULL ? (size_t)(close - value) + 4 : strlen(value);
    } else if (*value == '\'' || (assigned && *value == '"')) {
        length = quoted_length(value); /* also SQL's PASSWORD '...' */
    } else if (assigned) {
        length = strcspn(value, SPACES "&'\"");
    }
    if (length == 0)
        return 0;
    text_add_bytes(&pass->out, at, (size_t)(value - at));
    text_add(&pass->out, "***");
    return (size_t)(value - at) + length;
}

char *redact_passwords(char *text)
{
    return apply(text, password_rule, NULL, NULL);
}

static size_t home_rule(Pass *pass, const char *at)
{
    static const char *const roots[] = {"/home/", "/Users/", "/usr/home/", "/var/home/"};
    for (size_t i = 0; *at == '/' && i < COUNT_OF(roots); i++) {
        if (!str_starts_with(at, roots[i]))
            continue;
        const size_t root = strlen(roots[i]);
        const size_t name = strcspn(at + root, SPACES "/'\":,;)@");
        if (name > 0) {
            text_add_char(&pass->out, '~');
            return root + name;
        }
    }
    return 0;
}

char *redact_homes(char *text)
{
    return apply(text, home_rule, NULL, NULL);
}

/* As in -I/root/include, where the path starts straight after a compiler's option. */
static bool follows_option(const Pass *pass, const char *at)
{
    return at - pass->text >= 2 && at[-2] == '-' && isupper((unsigned char)at[-1]);
}

/* The secret's length if it stands whole at `at`, else 0. */
static size_t whole_length(const Pass *pass, const char *at)
{
    if (*at != pass->secret[0] || !str_starts_with(at, pass->secret))
        return 0;
    const size_t length = strlen(pass->secret);
    const bool joined_before =
        follows_name(pass, at) && (*at == '/' ? !follows_option(pass, at) : str_is_name_char(*at));
    const bool joined_after = str_is_name_char(at[length - 1]) && str_is_name_char(at[length]);
    return joined_before || joined_after ? 0 : length;
}

static size_t whole_rule(Pass *pass, const char *at)
{
    const size_t length = whole_length(pass, at);
    if (length > 0)
        text_add(&pass->out, pass->replacement);
    return length;
}

char *redact_whole(char *text, const char *secret, const char *replacement)
{
    return apply(text, whole_rule, secret, replacement);
}

static bool reads_as_identity(const Pass *pass, const char *at, size_t length)
{
    static const char *const leads[] = {
        "user=",       "user \"",
        "role \"",     "host=",
        "host \"",     "host name \"",
        "name=",       "server at \"",
        "database \"", "password=",
        "-U ",         "-h ",
        "@",           "~",
    };
    for (size_t i = 0; i < COUNT_OF(leads); i++) {
        if (follows(pass, at, leads[i]))
            return true;
    }
    return at[length] == '@' || (follows(pass, at, "/") && at[length] == '/');
}

static size_t context_rule(Pass *pass, const char *at)
{
    const size_t length = whole_length(pass, at);
    return length > 0 && reads_as_identity(pass, at, length) ? whole_rule(pass, at) : 0;
}

char *redact_in_context(char *text, const char *name, const char *replacement)
{
    return apply(text, context_rule, name, replacement);
}
