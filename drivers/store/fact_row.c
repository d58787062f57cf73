#include "store/fact_row.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "base/number.h"
#include "base/privacy.h"
#include "store/numeral.h"

/* One spelling for each number, so that it reads the same whichever way it was saved. */
static char *spelled(double number)
{
    return str_format("%.15g", number);
}

static bool is_plain_number(const char *text)
{
    double number = 0;
    if (!number_parse_real(text, &number) || number >= 1e11)
        return false;
    char *usual = spelled(number);
    const bool plain = number >= 0 && text[0] != '-' && str_equal(usual, text);
    free(usual);
    return plain;
}

void fact_row_add(CsvWriter *csv, const Fact *fact, FactStyle style)
{
    char *value = privacy_scrub(fact->value);
    csv_add_verbatim(csv, fact->kind);
    csv_add_verbatim(csv, fact->item);
    csv_add_verbatim(csv, fact->name);
    if (style == FACT_MEASURED && is_plain_number(value))
        csv_add_text(csv, value);
    else
        csv_add_verbatim(csv, value);
    free(value);
}

/*
 * The caller's text for a field. We shield all text that looks like a number, apart from plain
 * integers and measurements, so any other spelling of a number is a spreadsheet's work.
 */
static char *read_field(Row row, const char *name, FactStyle style, Error *err)
{
    const size_t column = csv_column(row.table, name);
    const char *text = row_text(row, name);
    const Readings readings = numeral_readings(text);
    if (csv_is_shielded(row.table, row.row, column) || text[strspn(text, "0123456789")] == '\0' ||
        (isnan(readings.with_point) && isnan(readings.with_comma)))
        return str_copy(text);
    double number = 0;
    if (!csv_real(row.table, row.row, column, &number, err))
        return NULL;
    if (style == FACT_EXACT && numeral_hides_digits(text)) {
        (void)ROW_FAIL(row, err, RESTORE_HINT, "%s is \"%s\": a spreadsheet has dropped its digits",
                       name, text);
        return NULL;
    }
    const bool as_typed = style == FACT_EXACT && number != floor(number) && !strpbrk(text, ",eE");
    return as_typed ? str_copy(text) : spelled(number);
}

bool fact_row_read(Row row, FactStyle style, Facts *facts, Error *err)
{
    Fact *fact = MEM_PUSH(facts->items, facts->count);
    fact->kind = str_copy(row_text(row, "kind"));
    fact->item = read_field(row, "item", FACT_EXACT, err);
    fact->name = fact->item != NULL ? read_field(row, "name", FACT_EXACT, err) : NULL;
    fact->value = fact->name != NULL ? read_field(row, "value", style, err) : NULL;
    return fact->value != NULL;
}
