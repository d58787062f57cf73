#include "plan/cell.h"

#include <string.h>

#include "base/digest.h"
#include "base/mem.h"
#include "base/text.h"

Cell cell_copy(const Cell *cell)
{
    return (Cell){
        .workload = str_copy(cell->workload),
        .scheme = str_copy(cell->scheme),
        .parts = cell->parts,
        .clients = cell->clients,
        .protocol = str_copy(cell->protocol),
        .storage = str_copy(cell->storage),
        .settings = str_copy(cell->settings),
    };
}

void cell_free(Cell *cell)
{
    free(cell->workload);
    free(cell->scheme);
    free(cell->protocol);
    free(cell->storage);
    free(cell->settings);
    *cell = (Cell){0};
}

int cell_compare(const Cell *a, const Cell *b)
{
    const char *const texts[][2] = {{a->workload, b->workload},
                                    {a->scheme, b->scheme},
                                    {a->protocol, b->protocol},
                                    {a->storage, b->storage},
                                    {a->settings, b->settings}};
    int order = a->parts != b->parts ? (a->parts > b->parts) - (a->parts < b->parts)
                                     : (a->clients > b->clients) - (a->clients < b->clients);
    for (size_t i = 0; order == 0 && i < COUNT_OF(texts); i++)
        order = strcmp(texts[i][0], texts[i][1]);
    return order;
}

bool cell_equal(const Cell *a, const Cell *b)
{
    return cell_compare(a, b) == 0;
}

uint64_t cell_digest(const Cell *cell)
{
    const char *const names[] = {cell->workload, cell->scheme, cell->protocol, cell->storage,
                                 cell->settings};
    uint64_t digest = digest_int(digest_int(DIGEST_START, cell->parts), cell->clients);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        digest = digest_string(digest, names[i]);
    return digest;
}

char *cell_describe(const Cell *cell)
{
    Text text = {0};
    text_addf(&text, "%s, %s, ", cell->workload, cell->scheme);
    if (cell->parts != CELL_PARTS_UNKNOWN)
        text_addf(&text, "%d partition%s, ", cell->parts, cell->parts == 1 ? "" : "s");
    text_addf(&text, "%d client%s, %s%s%s%s", cell->clients, cell->clients == 1 ? "" : "s",
              cell->protocol, str_equal(cell->storage, "unlogged") ? ", unlogged" : "",
              cell->settings[0] != '\0' ? ", " : "", cell->settings);
    return text_take(&text);
}

bool cell_is_no_smaller(const Cell *larger, const Cell *cell)
{
    Cell resized = *larger;
    resized.parts = cell->parts;
    resized.clients = cell->clients;
    return larger->parts >= cell->parts && larger->clients >= cell->clients &&
           cell_equal(&resized, cell);
}
