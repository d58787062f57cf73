#include "store/escape.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/mem.h"
#include "base/utf8.h"

/* Spreadsheets write longer integers with an exponent, and lose their last digits. */
#define SAFE_DIGITS 11

static const char digits[] = "0123456789";
static const char controls[] = "\n\r\t";
static const char control_letters[] = "nrt";

static bool is_formula(const char *text)
{
    return text[0] != '\0' && strchr("=+-@", text[0]) != NULL;
}

static bool is_date_word(const char *word, size_t length)
{
    static const char *const words[] = {"january",  "february", "march",  "april",     "may",
                                        "june",     "july",     "august", "september", "october",
                                        "november", "december", "am",     "pm"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if ((length >= 3 || length == strlen(words[i])) && strncasecmp(word, words[i], length) == 0)
            return true;
    }
    return length == 1 && strchr("eETZ", word[0]) != NULL;
}

/* Whether a spreadsheet might read a number, a date or a truth value, and write it another way. */
static bool is_spreadsheet_value(const char *text)
{
    const size_t leading = strspn(text, digits);
    if (text[leading] == '\0')
        return leading > SAFE_DIGITS || (leading > 1 && text[0] == '0');
    if (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0)
        return true;
    for (const char *at = text; *at != '\0';) {
        size_t letters = 0;
        while (isalpha((unsigned char)at[letters]))
            letters++;
        if (letters > 0 ? !is_date_word(at, letters) : strchr("0123456789.,:/-+ %$()", *at) == NULL)
            return false;
        at += letters > 0 ? letters : 1;
    }
    return strpbrk(text, digits) != NULL;
}

/* An apostrophe before anything else is the text's own, and stays. */
static bool looks_shielded(const char *text)
{
    const char *rest = text + strspn(text, "'");
    return rest != text && (is_formula(rest) || is_spreadsheet_value(rest));
}

static bool needs_code(const char *text, const char *at)
{
    const unsigned char byte = (unsigned char)*at;
    return (byte != 0 && byte < ' ') || byte == 0x7F || utf8_first(at).code == WEOF ||
           (byte == ' ' && (at == text || at[1] == '\0'));
}

void escape_add(Text *out, const char *text, bool verbatim)
{
    if (is_formula(text) || looks_shielded(text) || (verbatim && is_spreadsheet_value(text)))
        text_add_char(out, '\'');
    for (const char *at = text; *at != '\0';) {
        size_t length = 1;
        const char *control = strchr(controls, *at);
        if (control != NULL) {
            text_addf(out, "\\%c", control_letters[control - controls]);
        } else if (needs_code(text, at)) {
            text_addf(out, "\\x%02x", (unsigned char)*at);
        } else if (*at == '\\' && at[1] != '\0' &&
                   (strchr("nrtx\\", at[1]) != NULL || needs_code(text, at + 1))) {
            text_add(out, "\\\\");
        } else {
            length = utf8_first(at).length;
            text_add_bytes(out, at, length);
        }
        at += length;
    }
}

/* The byte that the escape at `at` stands for, with its length, or 0 when there is none. */
static char escaped_byte(const char *at, size_t *length)
{
    if (at[0] != '\\' || at[1] == '\0')
        return 0;
    *length = 2;
    const char *letter = strchr(control_letters, at[1]);
    if (letter != NULL)
        return controls[letter - control_letters];
    if (at[1] == '\\')
        return '\\';
    if (at[1] != 'x' || !isxdigit((unsigned char)at[2]) || !isxdigit((unsigned char)at[3]))
        return 0;
    *length = 4;
    const char code[] = {at[2], at[3], '\0'};
    return (char)strtoul(code, NULL, 16);
}

bool escape_undo(char *field)
{
    char *out = field;
    for (const char *at = field; *at != '\0'; out++) {
        size_t length = 0;
        const char byte = escaped_byte(at, &length);
        if (byte != 0) {
            *out = byte;
            at += length;
        } else {
            *out = *at++;
        }
    }
    *out = '\0';
    const bool shielded = looks_shielded(field);
    if (shielded)
        memmove(field, field + 1, (size_t)(out - field));
    return shielded;
}
