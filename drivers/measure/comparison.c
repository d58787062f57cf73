#include "measure/comparison.h"

#include <math.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/progress.h"
#include "measure/round.h"
#include "stats/estimate.h"

typedef struct {
    const MeasureSetting *setting;
    ComparisonState course;
    Status *statuses;
    bool *taking_part;
    Tally **tallies; /* for each build, of the rounds that every build still in the cell has */
    size_t rounds_done;
    int32_t last_number;
    int32_t rounds_planned; /* 0 until the cost of a round is known */
    bool has_evidence;
} Progress;

static size_t build_count(const Progress *progress)
{
    return progress->setting->fleet->count;
}

static bool anyone_left(const Progress *progress)
{
    for (size_t i = 0; i < build_count(progress); i++) {
        if (progress->taking_part[i])
            return true;
    }
    return false;
}

/* `samples` has an item for each build, which is NULL for one that is out. */
static void add_tallies(Progress *progress, const Sample *const *samples)
{
    for (size_t i = 0; i < build_count(progress); i++) {
        progress->tallies[i] = mem_grow(progress->tallies[i], progress->rounds_done, sizeof(Tally));
        if (samples[i] != NULL)
            progress->tallies[i][progress->rounds_done] =
                (Tally){(double)samples[i]->transactions, samples[i]->seconds};
    }
    progress->rounds_done++;
}

static const Sample *find_round(const Result *result, int32_t number)
{
    for (size_t i = 0; i < result->sample_count; i++) {
        if (result->samples[i].round == number)
            return &result->samples[i];
    }
    return NULL;
}

static void take_up(Progress *progress, const CellRecord *earlier)
{
    const Sample *samples[CONFIG_MAX_BUILDS] = {0};
    progress->has_evidence = true;
    for (size_t i = 0; i < build_count(progress); i++) {
        const Result *result = &earlier->results[i];
        if (result->sample_count > 0 &&
            result->samples[result->sample_count - 1].round > progress->last_number)
            progress->last_number = result->samples[result->sample_count - 1].round;
        if (progress->taking_part[i] && result->evidence.count == 0)
            progress->has_evidence = false;
    }
    for (int32_t number = 1; number <= progress->last_number; number++) {
        bool whole = true;
        for (size_t i = 0; i < build_count(progress); i++) {
            samples[i] = find_round(&earlier->results[i], number);
            whole = whole && (samples[i] != NULL || !progress->taking_part[i]);
        }
        if (whole)
            add_tallies(progress, samples);
    }
}

/* The least that any build still in the cell has had. */
static double seconds_done(const Progress *progress)
{
    double least = INFINITY;
    for (size_t i = 0; i < build_count(progress); i++) {
        double total = 0;
        for (size_t r = 0; r < progress->rounds_done; r++)
            total += progress->tallies[i][r].seconds;
        least = progress->taking_part[i] ? fmin(least, total) : least;
    }
    return least;
}

static bool is_precise_enough(const Progress *progress)
{
    const double precision = progress->setting->fleet->inputs->config->precision / 100;
    size_t others = 0;
    for (size_t i = 1; i < build_count(progress); i++)
        others += progress->taking_part[i];
    const bool ratios = progress->taking_part[0] && others > 0;
    bool settled = !isnan(precision) && progress->rounds_done > 0;
    for (size_t i = ratios ? 1 : 0; settled && i < build_count(progress); i++) {
        if (!progress->taking_part[i])
            continue;
        const Estimate estimate =
            ratios
                ? estimate_ratio(progress->tallies[0], progress->tallies[i], progress->rounds_done)
                : estimate_rate(progress->tallies[i], progress->rounds_done);
        settled = estimate_is_settled(&estimate, precision, ratios);
    }
    return settled;
}

static bool is_finished(const Progress *progress)
{
    const Config *config = progress->setting->fleet->inputs->config;
    if (!anyone_left(progress) || is_precise_enough(progress))
        return true;
    /* A kill between two builds' outcomes: more rounds would have nothing to pair with. */
    for (size_t i = 0; i < build_count(progress); i++) {
        if (progress->statuses[i] == STATUS_OK)
            return true;
    }
    if (progress->rounds_planned > 0)
        return progress->rounds_done >= (size_t)progress->rounds_planned;
    /* A resumed cell may lack only its outcome. */
    return progress->has_evidence &&
           (config->rounds > 0 || seconds_done(progress) >= 0.98 * config->time) &&
           progress->rounds_done >= (size_t)schedule_rounds(config, INFINITY);
}

/* How long the round that was just prepared should measure each build. */
static double plan_round(Progress *progress, double overhead)
{
    const Config *config = progress->setting->fleet->inputs->config;
    const int32_t done = (int32_t)progress->rounds_done;
    if (progress->rounds_planned == 0)
        progress->rounds_planned = (int32_t)number_max(schedule_rounds(config, overhead), done + 1);
    const double left = config->time - (done > 0 ? seconds_done(progress) : 0);
    return fmax(left / (progress->rounds_planned - done),
                config->time / progress->rounds_planned / 2);
}

bool measure_note_failure(const MeasureSetting *setting, const Job *job, const BuildState *member,
                          Status status, const Error *failure, const char *log, Error *err)
{
    char *cell = cell_describe(&job->planned->cell);
    char *message =
        str_format("%s%s%s", failure->message, failure->hint[0] ? ". " : "", failure->hint);
    progress_warn("%s: %s on \"%s\": %s", status_name(status), cell, member->choice->name, message);
    const bool ok = journal_add_outcome(setting->journal, &job->planned->cell, member->choice->name,
                                        status, message, log[0] ? log : failure->detail, err);
    free(message);
    free(cell);
    return ok;
}

static size_t build_of(const Progress *progress, const ArmRound *arm)
{
    return (size_t)(arm->member - progress->setting->fleet->members);
}

static bool save_failures(Progress *progress, const Round *round, Error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < round->count; i++) {
        const Runner *runner = &round->runners[i];
        if (runner->status == STATUS_UNFINISHED)
            continue;
        progress->statuses[build_of(progress, runner->arm)] = runner->status;
        progress->taking_part[build_of(progress, runner->arm)] = false;
        ok = measure_note_failure(progress->setting, progress->course.job, runner->arm->member,
                                  runner->status, &runner->arm->failure, runner->log, err);
    }
    return ok;
}

static bool save_samples(Progress *progress, const Round *round, Error *err)
{
    Journal *journal = progress->setting->journal;
    const Cell *cell = &progress->course.job->planned->cell;
    const ArmRound *arms[CONFIG_MAX_BUILDS] = {0};
    for (size_t i = 0; i < round->count; i++)
        arms[build_of(progress, round->runners[i].arm)] = round->runners[i].arm;
    RoundEntry entries[CONFIG_MAX_BUILDS];
    const Sample *samples[CONFIG_MAX_BUILDS] = {0};
    size_t count = 0;
    for (size_t i = 0; i < build_count(progress); i++) {
        if (arms[i] == NULL || !progress->taking_part[i])
            continue;
        const char *name = arms[i]->member->choice->name;
        if (!progress->has_evidence &&
            !journal_add_evidence(journal, cell, name, &arms[i]->evidence, err))
            return false;
        samples[i] = &arms[i]->sample;
        entries[count++] = (RoundEntry){name, samples[i], &arms[i]->latencies};
    }
    add_tallies(progress, samples);
    progress->has_evidence = true;
    return count == 0 || journal_add_round(journal, cell, entries, count, err);
}

static bool run_round(Progress *progress, Error *err)
{
    Round round;
    round_init(&round, &progress->course, ++progress->last_number, progress->taking_part);
    const bool ok = round_prepare(&round, err) &&
                    round_measure(&round, plan_round(progress, round.overhead), err) &&
                    (progress->has_evidence || round_gather_evidence(&round, err)) &&
                    save_failures(progress, &round, err) &&
                    (round.spoiled || save_samples(progress, &round, err));
    round_free(&round);
    progress->setting->report(progress->setting->context,
                              (double)progress->rounds_done / fmax(progress->rounds_planned, 1));
    return ok;
}

static bool open_course(ComparisonState *course, const MeasureSetting *setting, const Job *job,
                        Error *err)
{
    const Inputs *inputs = setting->fleet->inputs;
    const Cpus cpus = cpus_available();
    *course = (ComparisonState){.fleet = setting->fleet,
                                .job = job,
                                .folder = setting->folder,
                                .timeout = clock_from_seconds(inputs->config->timeout)};
    if (!placement_choose(inputs->config, job->planned->cell.clients, &cpus, &course->placement,
                          err))
        return false;
    course->program = inputs_program(inputs, job, err);
    if (course->program != NULL)
        course->pool = thread_pool_new(course->placement.threads, &course->placement.driver, err);
    return course->pool != NULL;
}

bool measure_cell(const MeasureSetting *setting, const Job *job, const CellRecord *earlier,
                  Status *statuses, Error *err)
{
    const size_t builds = setting->fleet->count;
    bool taking_part[CONFIG_MAX_BUILDS] = {0};
    Tally *tallies[CONFIG_MAX_BUILDS] = {0};
    Progress progress = {
        .setting = setting, .statuses = statuses, .taking_part = taking_part, .tallies = tallies};
    for (size_t i = 0; i < builds; i++)
        taking_part[i] = statuses[i] == STATUS_UNFINISHED;
    if (earlier != NULL)
        take_up(&progress, earlier);

    bool ok = open_course(&progress.course, setting, job, err);
    while (ok && !is_finished(&progress))
        ok = run_round(&progress, err);
    for (size_t i = 0; i < builds; i++) {
        if (ok && taking_part[i]) {
            statuses[i] = STATUS_OK;
            ok = journal_add_outcome(setting->journal, &job->planned->cell,
                                     setting->fleet->members[i].choice->name, STATUS_OK, "", "",
                                     err);
        }
        free(tallies[i]);
    }
    thread_pool_free(progress.course.pool);
    program_free(progress.course.program);
    return ok;
}
