/* Numbers as spreadsheets write them: 1234.5, 1234,5, 1,234.5, 1.234,5, 1 234,5 and 1.2345E+03. */
#ifndef PARTBENCH_STORE_NUMERAL_H
#define PARTBENCH_STORE_NUMERAL_H

#include <stdbool.h>

/* What a text means under each decimal mark. NAN where it is no number under that mark. */
typedef struct {
    double with_point;
    double with_comma;
} Readings;

Readings numeral_readings(const char *text);
/* Whether an exponent stands in for digits before the decimal mark, as in 1.23E+08. */
bool numeral_hides_digits(const char *text);

#endif
