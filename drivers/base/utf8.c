#include "base/utf8.h"

#include <locale.h>
#include <pthread.h>
#include <string.h>

#include "base/platform.h"
#include "base/progress.h"

/* In force for a call at a time: setlocale() would also change isalpha() and its like. */
static locale_t utf8_locale;

static void open_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, PLATFORM_UTF8_LOCALE, (locale_t)0);
    if (utf8_locale == (locale_t)0)
        progress_warn("text beyond ASCII needs the locale %s", PLATFORM_UTF8_LOCALE);
}

Utf8Char utf8_first(const char *text)
{
    if ((unsigned char)text[0] < 0x80)
        return (Utf8Char){(wint_t)text[0], 1, 1};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_locale);
    locale_t before = uselocale(utf8_locale);
    wchar_t code = 0;
    const size_t length = mbrtowc(&code, text, strnlen(text, 4), &(mbstate_t){0});
    const int width = wcwidth(code);
    uselocale(before);
    if (length > 4 || code > 0x10FFFF) /* glibc reads on past the end of Unicode */
        return (Utf8Char){WEOF, 1, 1};
    return (Utf8Char){(wint_t)code, length, width < 0 ? 1 : (size_t)width};
}

bool utf8_is_valid(const char *text)
{
    for (Utf8Char next; *text != '\0'; text += next.length) {
        next = utf8_first(text);
        if (next.code == WEOF)
            return false;
    }
    return true;
}
