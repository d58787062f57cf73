#include "plan/cell.h"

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

bool cell_equal(const Cell *a, const Cell *b)
{
    return a->parts == b->parts && a->clients == b->clients &&
           str_equal(a->workload, b->workload) && str_equal(a->scheme, b->scheme) &&
           str_equal(a->protocol, b->protocol) && str_equal(a->storage, b->storage) &&
           str_equal(a->settings, b->settings);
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
    return str_format("%s, %s, %d partition%s, %d client%s, %s%s%s%s", cell->workload, cell->scheme,
                      cell->parts, cell->parts == 1 ? "" : "s", cell->clients,
                      cell->clients == 1 ? "" : "s", cell->protocol,
                      str_equal(cell->storage, "unlogged") ? ", unlogged" : "",
                      cell->settings[0] != '\0' ? ", " : "", cell->settings);
}
