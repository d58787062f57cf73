#include "store/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/privacy.h"
#include "store/appender.h"
#include "store/record.h"

#define OUT_HINT "Name another folder with --out."

struct Journal {
    int lock; /* on the folder itself, so that it needs no file and ends with the process */
    RawFolder run;
    Masking *masking;
    CsvWriter manifest; /* its rows, but for the counts of the other files' */
    Appender files[RAW_KINDS];
};

static bool is_being_written(const char *folder)
{
    char *manifest = raw_path(folder, RAW_MANIFEST);
    const int fd = file_exists(manifest) ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    const bool locked = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (fd >= 0)
        close(fd);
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
    return ok;
}

bool journal_check_new(const char *folder, Error *err)
{
    if (folder[0] == '\0')
        return FAIL_HINT(err, ERROR_INPUT, OUT_HINT, "the name of the run's folder is empty");
    char *nearest = str_copy(folder);
    while (!file_exists(nearest) && !str_equal(nearest, ".") && !str_equal(nearest, "/")) {
        char *parent = path_folder(nearest);
        nearest = parent;
    }
    return (file_is_folder(nearest) ||
            FAIL_HINT(err, ERROR_INPUT, OUT_HINT, "\"%s\" is not a folder", nearest)) &&
           (!file_exists(folder) || check_empty(folder, err)) &&
           (access(nearest, W_OK | X_OK) == 0 ||
            FAIL_HINT(err, ERROR_INPUT, OUT_HINT, "cannot write in \"%s\": %s", nearest,
                      strerror(errno)));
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
    journal->run = (RawFolder){str_copy(folder), STORE_FORMAT_VERSION, .run_id = ""};
    return journal;
}

static void add_to_manifest(Journal *journal, Fact fact)
{
    columns_write(&manifest_columns, &fact, &journal->manifest);
    csv_end_row(&journal->manifest);
    if (str_equal(fact.kind, KIND_RUN) && str_equal(fact.name, FACT_ID))
        journal->run.run_id = str_copy(fact.value);
}

static void set_manifest(Journal *journal, const Facts *manifest)
{
    Label version = number_int(STORE_FORMAT_VERSION);
    add_to_manifest(journal, (Fact){KIND_RUN, "", FACT_FORMAT_VERSION, version.text});
    for (size_t i = 0; i < manifest->count; i++) {
        const Fact *fact = &manifest->items[i];
        if (!(str_equal(fact->kind, KIND_RUN) && str_equal(fact->name, FACT_FORMAT_VERSION)))
            add_to_manifest(journal, *fact);
    }
}

static bool create_file(Journal *journal, RawKind kind, const CsvWriter *rows, Error *err)
{
    if (!appender_create(&journal->files[kind], &journal->run, journal->lock, kind, rows, err))
        return false;
    journal->run.counted[kind] = journal->files[kind].rows;
    return true;
}

/* With the other files' counts of rows. Those rows reach the disk first, in case of a power cut. */
static bool write_manifest(Journal *journal, Error *err)
{
    Arena *arena = arena_begin();
    CsvWriter rows = {0};
    text_add(&rows.text, text_string(&journal->manifest.text));
    bool ok = journal_check_present(journal, err);
    for (RawKind kind = RAW_CELLS; ok && kind < RAW_KINDS; kind++) {
        const Appender *file = &journal->files[kind];
        ok = file->rows == journal->run.counted[kind] || appender_sync(file, err);
        Label count = number_int(file->rows);
        columns_write(&manifest_columns,
                      &(Fact){KIND_FILE, str_copy(raw_name(kind)), FACT_ROWS, count.text}, &rows);
        csv_end_row(&rows);
    }
    ok = ok && create_file(journal, RAW_MANIFEST, &rows, err);
    for (RawKind kind = RAW_CELLS; ok && kind < RAW_KINDS; kind++)
        journal->run.counted[kind] = journal->files[kind].rows;
    arena_end(arena);
    return ok;
}

/* The manifest is last, since it makes the folder a run, and says which format that has. */
static bool write_files(Journal *journal, const CsvWriter rows[RAW_KINDS], Error *err)
{
    bool ok = true;
    for (RawKind kind = RAW_CELLS; ok && kind < RAW_KINDS; kind++)
        ok = create_file(journal, kind, &rows[kind], err);
    (void)fsync(journal->lock); /* their names too, where a folder can be synced */
    return ok && write_manifest(journal, err);
}

static bool has_rows(const char *folder, RawKind kind)
{
    char *path = raw_path(folder, kind);
    char *last_two = file_tail(path, 2);
    const char *line_end = strchr(last_two, '\n');
    return line_end != NULL && line_end[1] != '\0';
}

/* With any draft of it. */
static void remove_raw_file(const char *folder, RawKind kind, const List *names)
{
    char *path = raw_path(folder, kind);
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        char *draft = path_join(folder, name);
        if (str_starts_with(name, path_name(path)) && str_ends_with(name, ".tmp"))
            unlink(draft);
    }
    unlink(path);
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
    journal_close(journal);
}

static Fact scrub_fact(Fact fact)
{
    fact.value = privacy_scrub(fact.value);
    return fact;
}

static void add_cell_row(CsvWriter *rows, const PlannedCell *cell)
{
    csv_add_cell(rows, cell->cell, true);
    columns_write(&cell_columns, cell, rows);
    csv_end_row(rows);
}

bool journal_add_cell(Journal *journal, const PlannedCell *cell, Error *err)
{
    CsvWriter rows = {0};
    add_cell_row(&rows, cell);
    return appender_add(&journal->files[RAW_CELLS], &rows, err) && write_manifest(journal, err);
}

bool journal_add_facts(Journal *journal, const Facts *facts, Error *err)
{
    for (size_t i = 0; i < facts->count; i++)
        add_to_manifest(journal, facts->items[i]);
    return write_manifest(journal, err);
}

Journal *journal_create(const char *folder, const Facts *manifest, const PlannedCell *cells,
                        size_t cell_count, Error *err)
{
    if (!journal_check_new(folder, err) || !file_make_folders(folder, err))
        return NULL;
    Journal *journal = lock_folder(folder, err);
    if (journal == NULL)
        return NULL;
    journal->masking = masking_new(manifest);
    const Facts *masked = masking_manifest(journal->masking);
    Facts scrubbed = {0};
    for (size_t i = 0; i < masked->count; i++)
        *MEM_PUSH(scrubbed.items, scrubbed.count) = scrub_fact(masked->items[i]);
    set_manifest(journal, &scrubbed);
    CsvWriter rows[RAW_KINDS] = {0};
    for (size_t i = 0; i < cell_count; i++)
        add_cell_row(&rows[RAW_CELLS], &cells[i]);
    /* Another run may have come and gone between the first check and the lock. */
    const bool empty = check_empty(folder, err);
    if (empty && write_files(journal, rows, err))
        return journal;
    for (RawKind kind = RAW_MANIFEST; empty && kind < RAW_KINDS; kind++)
        unlink(raw_path(folder, kind));
    journal_close(journal);
    return NULL;
}

static bool has_header(const CsvTable *table, RawKind kind, int32_t version)
{
    return str_equal(csv_header(table), raw_header(kind, version));
}

/*
 * Writing it again would lose what another program added, and vouch for what that changed. After
 * a kill in the midst of this, some files are in the present format already.
 */
static bool copy_file(const RawFolder *run, RawKind kind, CsvWriter *rows, Error *err)
{
    RawFile file;
    if (kind == RAW_SERIES && run->version < 2)
        return true;
    if (!raw_open(&file, run, kind, err))
        return false;
    if (!has_header(file.table, kind, run->version) &&
        !has_header(file.table, kind, STORE_FORMAT_VERSION))
        return FAIL_HINT(
            err, ERROR_INPUT,
            "Restore the original file to resume. `partbench report` reads it as it is.",
            "\"%s\" was saved again by another program, so rows cannot be added to it",
            raw_path(run->folder, kind));
    if (file.lost > 0 && (kind == RAW_MANIFEST || kind == RAW_CELLS))
        return FAIL_HINT(err, ERROR_INPUT, RESTORE_HINT,
                         "\"%s\" lacks rows, so the run cannot go on", raw_path(run->folder, kind));
    raw_copy_rows(&file, rows);
    return true;
}

static bool write_files_again(Journal *journal, const RawFolder *saved, Error *err)
{
    Arena *arena = arena_begin();
    CsvWriter rows[RAW_KINDS] = {0};
    bool ok = true;
    for (RawKind kind = RAW_MANIFEST; ok && kind < RAW_KINDS; kind++)
        ok = copy_file(saved, kind, &rows[kind], err);
    ok = ok && write_files(journal, rows, err);
    arena_end(arena);
    return ok;
}

Journal *journal_reopen(const char *folder, Error *err)
{
    Journal *journal = lock_folder(folder, err);
    /* Nothing is changed in a run that is damaged or has a newer format. */
    Record *record = journal != NULL ? record_read(folder, err) : NULL;
    if (record != NULL) {
        if (record->version < STORE_FORMAT_VERSION)
            facts_set(&record->manifest, KIND_RUN, "", FACT_BEGAN_IN_FORMAT,
                      number_int(record->version).text);
        set_manifest(journal, &record->manifest);
        journal->masking = masking_new(&record->manifest);
    }
    if (record != NULL && write_files_again(journal, &record->files, err))
        return journal;
    journal_close(journal);
    return NULL;
}

Masking *journal_masking(Journal *journal)
{
    return journal->masking;
}

void journal_close(Journal *journal)
{
    if (journal == NULL)
        return;
    /* Should this fail, the last counts still hold, as they do after a kill. */
    Error ignored;
    if (journal->files[RAW_MANIFEST].run != NULL)
        write_manifest(journal, &ignored);
    for (RawKind kind = RAW_MANIFEST; kind < RAW_KINDS; kind++)
        appender_close(&journal->files[kind]);
    close(journal->lock);
}

static void add_row(CsvWriter *rows, const Cell *cell, const char *build, const Columns *columns,
                    const void *entry)
{
    csv_add_cell(rows, cell, true);
    csv_add_verbatim(rows, build);
    columns_write(columns, entry, rows);
    csv_end_row(rows);
}

bool journal_add_round(Journal *journal, const RoundEntry *entries, size_t count, Error *err)
{
    /* One such row would make the whole run unreadable. */
    for (size_t i = 0; i < count; i++) {
        if (!sample_is_possible(entries[i].sample))
            return FAIL(err, ERROR_SYSTEM, "round %d of \"%s\" has no measured time to record",
                        entries[i].sample->round, entries[i].build);
    }
    CsvWriter rows = {0};
    for (size_t i = 0; i < count; i++)
        add_row(&rows, entries[i].cell, entries[i].build, &sample_columns,
                &(SampleEntry){*entries[i].sample, .latencies = entries[i].latencies});
    return appender_add(&journal->files[RAW_SAMPLES], &rows, err);
}

bool journal_add_series(Journal *journal, const Cell *cell, const char *build,
                        const SeriesPoint *points, size_t count, Error *err)
{
    Arena *arena = arena_begin(); /* a round may go on for hours */
    CsvWriter rows = {0};
    for (size_t i = 0; i < count; i++)
        add_row(&rows, cell, build, &series_columns, &points[i]);
    const bool ok = appender_add(&journal->files[RAW_SERIES], &rows, err);
    arena_end(arena);
    return ok;
}

bool journal_add_evidence(Journal *journal, const Cell *cell, const char *build,
                          const Facts *evidence, Error *err)
{
    const Facts masked = masking_evidence(journal->masking, build, evidence);
    CsvWriter rows = {0};
    for (size_t i = 0; i < masked.count; i++) {
        const Fact fact = scrub_fact(masked.items[i]);
        add_row(&rows, cell, build, &evidence_columns, &fact);
    }
    return appender_add(&journal->files[RAW_EVIDENCE], &rows, err);
}

bool journal_add_warning(Journal *journal, const Cell *cell, const char *build, const char *warning,
                         Error *err)
{
    Facts facts = {0};
    facts_set(&facts, KIND_WARNING, "", FACT_TEXT, warning);
    return journal_add_evidence(journal, cell, build, &facts, err);
}

bool journal_add_outcome(Journal *journal, const Cell *cell, const char *build, Status status,
                         const char *message, const char *log, Error *err)
{
    if (status == STATUS_UNFINISHED)
        return FAIL(err, ERROR_SYSTEM, "the build \"%s\" has no outcome to record", build);
    const Outcome outcome = {
        status, privacy_scrub(masking_message(journal->masking, message != NULL ? message : "")),
        privacy_scrub(masking_log(journal->masking, log != NULL ? log : ""))};
    CsvWriter rows = {0};
    add_row(&rows, cell, build, &outcome_columns, &outcome);
    /* Counted first, so that no outcome stands without all that it rests on. */
    return write_manifest(journal, err) && appender_add(&journal->files[RAW_OUTCOMES], &rows, err);
}

bool journal_discard_round(Journal *journal, const Cell *cell, const char *build, int32_t round,
                           const char *reason, Error *err)
{
    Facts facts = {0};
    facts_set(&facts, KIND_DISCARDED, number_int(round).text, FACT_REASON, reason);
    return journal_add_evidence(journal, cell, build, &facts, err);
}

bool journal_check_present(const Journal *journal, Error *err)
{
    struct stat status;
    return (fstat(journal->files[RAW_SAMPLES].fd, &status) == 0 && status.st_nlink > 0) ||
           FAIL_HINT(err, ERROR_SYSTEM, "What was measured is lost with it. Start a new run.",
                     "\"%s\" was removed during the run",
                     raw_path(journal->run.folder, RAW_SAMPLES));
}
