#include "store/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/privacy.h"
#include "store/appender.h"
#include "store/fact_row.h"
#include "store/record.h"
#include "store/sample_row.h"
#include "store/series_row.h"

#define OUT_HINT "Name another folder with --out."

struct Journal {
    int lock; /* on the folder itself, so that it needs no file and ends with the process */
    int32_t version;
    Appender samples;
    Appender outcomes;
    Appender evidence;
    Appender series;
};

static bool is_being_written(const char *folder)
{
    char *manifest = raw_path(folder, RAW_MANIFEST);
    const int fd = file_exists(manifest) ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    const bool locked = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (fd >= 0)
        close(fd);
    free(manifest);
    return locked;
}

static bool check_empty(const char *folder, Error *err)
{
    List names = {0};
    bool ok = file_list(folder, &names, err);
    if (!ok)
        err->kind = ERROR_INPUT;
    else if (is_being_written(folder))
        ok =
            FAIL_HINT(err, ERROR_INPUT, OUT_HINT, "another partbench is writing to \"%s\"", folder);
    else if (list_has(&names, "manifest.csv"))
        ok = FAIL_HINT(err, ERROR_INPUT, OUT_HINT " To go on with that run, use --resume.",
                       "\"%s\" holds an earlier run", folder);
    else if (names.count > 0)
        ok = FAIL_HINT(err, ERROR_INPUT, OUT_HINT, "\"%s\" is not empty: it holds \"%s\"", folder,
                       names.items[0]);
    list_free(&names);
    return ok;
}

bool journal_check_new(const char *folder, Error *err)
{
    if (folder[0] == '\0')
        return FAIL_HINT(err, ERROR_INPUT, OUT_HINT, "the name of the run's folder is empty");
    char *nearest = str_copy(folder);
    while (!file_exists(nearest) && !str_equal(nearest, ".") && !str_equal(nearest, "/")) {
        char *parent = path_folder(nearest);
        free(nearest);
        nearest = parent;
    }
    const bool ok = (file_is_folder(nearest) ||
                     FAIL_HINT(err, ERROR_INPUT, OUT_HINT, "\"%s\" is not a folder", nearest)) &&
                    (!file_exists(folder) || check_empty(folder, err)) &&
                    (access(nearest, W_OK | X_OK) == 0 ||
                     FAIL_HINT(err, ERROR_INPUT, OUT_HINT, "cannot write in \"%s\": %s", nearest,
                               strerror(errno)));
    free(nearest);
    return ok;
}

static Journal *lock_folder(const char *folder, Error *err)
{
    const int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0) {
        error_set(err, ERROR_INPUT, "could not open the folder \"%s\": %s", folder,
                  strerror(errno));
        return NULL;
    }
    /* Some network file systems have no locks, and that is no reason to refuse them. */
    if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(lock);
        error_set(err, ERROR_INPUT, "another partbench is writing to \"%s\"", folder);
        error_hint(err, "Wait for it to end, or use another folder.");
        return NULL;
    }
    Journal *journal = mem_alloc(1, sizeof *journal);
    journal->lock = lock;
    journal->version = STORE_FORMAT_VERSION;
    return journal;
}

static bool open_files(Journal *journal, const char *folder, Error *err)
{
    return appender_open(&journal->samples, folder, RAW_SAMPLES, journal->version, err) &&
           appender_open(&journal->outcomes, folder, RAW_OUTCOMES, journal->version, err) &&
           appender_open(&journal->evidence, folder, RAW_EVIDENCE, journal->version, err) &&
           (journal->version < 2 ||
            appender_open(&journal->series, folder, RAW_SERIES, journal->version, err));
}

static void add_manifest(CsvWriter *csv, const Facts *manifest)
{
    Label version = number_int(STORE_FORMAT_VERSION);
    int64_t rows = 0;
    fact_row_add(csv, &(Fact){"run", "", "format_version", version.text}, FACT_EXACT);
    raw_end_row(csv, ++rows);
    for (size_t i = 0; i < manifest->count; i++) {
        const Fact *fact = &manifest->items[i];
        if (str_equal(fact->kind, "run") && str_equal(fact->name, "format_version"))
            continue;
        fact_row_add(csv, fact, FACT_EXACT);
        raw_end_row(csv, ++rows);
    }
}

/* The manifest is last, since it makes the folder a run. A failure leaves the folder empty. */
static bool write_files(const char *folder, const CsvWriter files[RAW_KINDS], Error *err)
{
    List written = {0};
    bool ok = true;
    for (int32_t kind = RAW_KINDS - 1; ok && kind >= RAW_MANIFEST; kind--) {
        list_add_owned(&written, raw_path(folder, (RawKind)kind));
        ok = file_write_string(written.items[written.count - 1], text_string(&files[kind].text),
                               err);
    }
    for (size_t i = 0; !ok && i < written.count; i++)
        unlink(written.items[i]);
    list_free(&written);
    return ok;
}

static bool has_rows(const char *folder, RawKind kind)
{
    char *path = raw_path(folder, kind);
    char *last_two = file_tail(path, 2);
    const char *line_end = strchr(last_two, '\n');
    const bool found = line_end != NULL && line_end[1] != '\0';
    free(last_two);
    free(path);
    return found;
}

/* With any draft of it, which file_write() names FILE.PID.tmp. */
static void remove_raw_file(const char *folder, RawKind kind, const List *names)
{
    char *path = raw_path(folder, kind);
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        char *draft = path_join(folder, name);
        if (str_starts_with(name, path_name(path)) && str_ends_with(name, ".tmp"))
            unlink(draft);
        free(draft);
    }
    unlink(path);
    free(path);
}

void journal_discard_unopened(const char *folder)
{
    Error ignored;
    List names = {0};
    Journal *journal = lock_folder(folder, &ignored);
    const bool unopened = journal != NULL && file_list(folder, &names, &ignored) &&
                          !list_has(&names, "manifest.csv") && !has_rows(folder, RAW_SAMPLES) &&
                          !has_rows(folder, RAW_OUTCOMES);
    for (RawKind kind = RAW_MANIFEST; unopened && kind < RAW_KINDS; kind++)
        remove_raw_file(folder, kind, &names);
    list_free(&names);
    journal_close(journal);
}

Journal *journal_create(const char *folder, const Facts *manifest, const PlannedCell *cells,
                        size_t cell_count, Error *err)
{
    if (!journal_check_new(folder, err) || !file_make_folders(folder, err))
        return NULL;
    Journal *journal = lock_folder(folder, err);
    if (journal == NULL)
        return NULL;
    CsvWriter files[RAW_KINDS] = {0};
    for (RawKind kind = RAW_MANIFEST; kind < RAW_KINDS; kind++)
        raw_add_header(&files[kind], kind, journal->version);
    add_manifest(&files[RAW_MANIFEST], manifest);
    for (size_t i = 0; i < cell_count; i++) {
        csv_add_cell(&files[RAW_CELLS], cells[i].cell, true);
        csv_add_int(&files[RAW_CELLS], cells[i].shard);
        csv_add_int(&files[RAW_CELLS], cells[i].comparison);
        csv_add_verbatim(&files[RAW_CELLS], cells[i].measured_under);
        raw_end_row(&files[RAW_CELLS], (int64_t)i + 1);
    }
    /* Another run may have come and gone between the first check and the lock. */
    const bool ok = check_empty(folder, err) && write_files(folder, files, err) &&
                    open_files(journal, folder, err);
    for (size_t i = 0; i < RAW_KINDS; i++)
        text_free(&files[i].text);
    if (ok)
        return journal;
    journal_close(journal);
    return NULL;
}

Journal *journal_reopen(const char *folder, Error *err)
{
    Journal *journal = lock_folder(folder, err);
    /* Nothing is cut from a run that is damaged or has a newer format. */
    Record *record = journal != NULL ? record_read(folder, err) : NULL;
    if (record != NULL)
        journal->version = record->version;
    const bool ok = record != NULL && open_files(journal, folder, err);
    record_free(record);
    if (ok)
        return journal;
    journal_close(journal);
    return NULL;
}

void journal_close(Journal *journal)
{
    if (journal == NULL)
        return;
    appender_close(&journal->samples);
    appender_close(&journal->outcomes);
    appender_close(&journal->evidence);
    appender_close(&journal->series);
    close(journal->lock);
    free(journal);
}

static CsvWriter *start_row(Appender *file, const Cell *cell, const char *build)
{
    csv_add_cell(&file->pending, cell, true);
    csv_add_verbatim(&file->pending, build);
    return &file->pending;
}

bool journal_add_round(Journal *journal, const RoundEntry *entries, size_t count, Error *err)
{
    /* One such row would make the whole run unreadable. */
    for (size_t i = 0; i < count; i++) {
        if (!sample_row_is_possible(entries[i].sample))
            return FAIL(err, ERROR_SYSTEM, "round %d of \"%s\" has no measured time to record",
                        entries[i].sample->round, entries[i].build);
    }
    for (size_t i = 0; i < count; i++) {
        sample_row_add(start_row(&journal->samples, entries[i].cell, entries[i].build),
                       entries[i].sample, entries[i].latencies, journal->version);
        appender_end_row(&journal->samples);
    }
    return appender_flush(&journal->samples, err);
}

bool journal_add_series(Journal *journal, const Cell *cell, const char *build,
                        const SeriesPoint *points, size_t count, Error *err)
{
    for (size_t i = 0; i < count; i++) {
        series_row_add(start_row(&journal->series, cell, build), &points[i]);
        appender_end_row(&journal->series);
    }
    return appender_flush(&journal->series, err);
}

bool journal_add_evidence(Journal *journal, const Cell *cell, const char *build,
                          const Facts *evidence, Error *err)
{
    for (size_t i = 0; i < evidence->count; i++) {
        fact_row_add(start_row(&journal->evidence, cell, build), &evidence->items[i],
                     FACT_MEASURED);
        appender_end_row(&journal->evidence);
    }
    return appender_flush(&journal->evidence, err);
}

bool journal_add_warning(Journal *journal, const Cell *cell, const char *build, const char *warning,
                         Error *err)
{
    Facts facts = {0};
    facts_set(&facts, "warning", "", "text", warning);
    const bool ok = journal_add_evidence(journal, cell, build, &facts, err);
    facts_free(&facts);
    return ok;
}

static void add_scrubbed(CsvWriter *csv, const char *text)
{
    char *scrubbed = privacy_scrub(text != NULL ? text : "");
    csv_add_verbatim(csv, scrubbed);
    free(scrubbed);
}

bool journal_add_outcome(Journal *journal, const Cell *cell, const char *build, Status status,
                         const char *message, const char *log, Error *err)
{
    if (status == STATUS_UNFINISHED)
        return FAIL(err, ERROR_SYSTEM, "the build \"%s\" has no outcome to record", build);
    CsvWriter *csv = start_row(&journal->outcomes, cell, build);
    csv_add_text(csv, status_name(status));
    add_scrubbed(csv, message);
    add_scrubbed(csv, log);
    appender_end_row(&journal->outcomes);
    return appender_flush(&journal->outcomes, err);
}

bool journal_discard_round(Journal *journal, const Cell *cell, const char *build, int32_t round,
                           const char *reason, Error *err)
{
    Facts facts = {0};
    facts_set(&facts, "discarded", number_int(round).text, "reason", reason);
    const bool ok = journal_add_evidence(journal, cell, build, &facts, err);
    facts_free(&facts);
    return ok;
}

bool journal_check_present(const Journal *journal, Error *err)
{
    struct stat status;
    return (fstat(journal->samples.fd, &status) == 0 && status.st_nlink > 0) ||
           FAIL_HINT(err, ERROR_SYSTEM, "What was measured is lost with it. Start a new run.",
                     "\"%s\" was removed during the run", journal->samples.path);
}
