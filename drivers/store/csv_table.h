/* The inside of a CsvTable, shared by csv_parse.c, which fills it, and csv_field.c. */
#ifndef PARTBENCH_STORE_CSV_TABLE_H
#define PARTBENCH_STORE_CSV_TABLE_H

#include "store/csv.h"

typedef struct {
    const char *text;
    bool shielded;
} CsvField;

typedef struct {
    size_t first; /* of its fields */
    size_t width; /* up to its last field that is not empty */
    size_t line;
} CsvRow;

typedef enum { MARK_UNKNOWN, MARK_POINT, MARK_COMMA } DecimalMark;

struct CsvTable {
    char *name;
    char *content; /* the fields point into it */
    char delimiter;
    bool ends_in_newline;
    DecimalMark mark;
    CsvField *fields;
    size_t field_count;
    CsvRow header;
    CsvRow *rows;
    size_t row_count;
    size_t cut_line;
};

/* What the file's own numbers show. MARK_UNKNOWN when they show nothing, or disagree. */
DecimalMark csv_find_mark(const CsvTable *table);
/* Whether a header's field is `name`, in any case, and with spaces or hyphens for underscores. */
bool csv_names_match(const char *field, const char *name);

#endif
