#include "measure/pgbench_output.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/mem.h"

static double figure_after(const List *lines, const char *label)
{
    /* Before 14 there are two tps lines, and the second leaves out connecting, as later ones do. */
    for (size_t i = lines->count; i-- > 0;) {
        if (str_starts_with(lines->items[i], label))
            return strtod(lines->items[i] + strlen(label), NULL);
    }
    return 0;
}

static bool check_for_aborts(const List *lines, const char *output, Error *err)
{
    for (size_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i];
        if ((str_starts_with(line, "client ") || str_starts_with(line, "pgbench:")) &&
            strstr(line, "aborted") != NULL) {
            const bool lost = strstr(output, "backend died") || strstr(output, "server closed");
            return FAIL(err, lost ? ERROR_CRASH : ERROR_SQL, "%s", line);
        }
    }
    return true;
}

/* A line of -r is a mean, from 15 on a count of failures, and the start of the command. */
static bool read_statement_line(const char *line, double *milliseconds)
{
    const char *figure = line + strspn(line, " ");
    char *end = NULL;
    *milliseconds = strtod(figure, &end);
    if (end - figure < 5 || end[-4] != '.' || end - line < 11 || !str_starts_with(end, "  "))
        return false;
    return end[strspn(end, " 0123456789")] != '\\';
}

static void read_statements(const List *lines, int64_t transactions, Latencies *latencies)
{
    double *means = NULL;
    size_t count = 0;
    for (size_t i = 0; i < lines->count; i++) {
        double mean = 0;
        if (read_statement_line(lines->items[i], &mean))
            *MEM_PUSH(means, count) = mean;
    }
    /* pgbench does not say how often each ran, so the count only weights the rounds. */
    for (size_t i = 0; count == latencies->statement_count && i < count; i++) {
        latencies->statements[i].count = transactions;
        latencies->statements[i].sum = (int64_t)(means[i] * 1e6 * (double)transactions);
    }
    free(means);
}

bool pgbench_output_read(const char *output, Sample *sample, Latencies *latencies, Error *err)
{
    List lines = {0};
    list_add_split(&lines, output, "\n");
    const double transactions = figure_after(&lines, "number of transactions actually processed: ");
    const double tps = figure_after(&lines, "tps = ");
    bool ok = check_for_aborts(&lines, output, err);
    if (ok && (transactions <= 0 || tps <= 0)) {
        ok = FAIL(err, ERROR_SQL, "pgbench finished no transaction");
        error_detail(err, "%s", output);
    }
    if (ok) {
        sample->transactions = sample->loaded_transactions = (int64_t)transactions;
        sample->seconds = sample->loaded_seconds = transactions / tps;
        sample->deadlocks = (int64_t)figure_after(&lines, "number of deadlock failures: ");
        sample->serialization_failures =
            (int64_t)figure_after(&lines, "number of serialization failures: ");
        read_statements(&lines, sample->transactions, latencies);
    }
    list_free(&lines);
    return ok;
}

bool pgbench_output_read_log(const char *path, Histogram *latencies, Error *err)
{
    FILE *file = fopen(path, "r");
    if (file == NULL)
        return FAIL_ERRNO(err, "could not open pgbench's log");
    /* The client, its transaction's number, then microseconds or the name of a failure. */
    char line[256];
    while (fgets(line, sizeof line, file) != NULL) {
        const char *first = strchr(line, ' ');
        const char *second = first != NULL ? strchr(first + 1, ' ') : NULL;
        if (second != NULL && second[1] >= '0' && second[1] <= '9')
            histogram_add(latencies, strtoll(second + 1, NULL, 10) * NS_PER_US);
    }
    fclose(file);
    return true;
}
