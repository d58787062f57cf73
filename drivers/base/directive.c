#include "base/directive.h"

#include <string.h>

#include "base/mem.h"
#include "base/text.h"

bool directives_read(const char *file, const char *text, const char *known, Pairs *directives,
                     Error *err)
{
    bool ok = true;
    for (int32_t number = 1; ok && *text != '\0'; number++) {
        const size_t length = strcspn(text, "\n");
        const char *name_at = str_starts_with(text, "--# ") ? text + 4 : NULL;
        const size_t name_length = name_at ? strspn(name_at, "abcdefghijklmnopqrstuvwxyz") : 0;
        if (name_length > 0 && name_at[name_length] == ':') {
            char *name = str_copy_bytes(name_at, name_length);
            char *rest = str_copy_bytes(name_at + name_length + 1, length - name_length - 5);
            char *value = str_trimmed(rest);
            ok = str_has_word(known, name);
            if (ok) {
                pairs_set(directives, name, value);
            } else {
                error_set(err, ERROR_INPUT, "%s:%d:5: unknown directive \"%s\"", file, number,
                          name);
                error_hint(err, "This kind of file takes: %s.", known);
            }
            mem_free(value);
            mem_free(rest);
            mem_free(name);
        }
        text += length + (text[length] == '\n');
    }
    return ok;
}
