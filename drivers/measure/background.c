#include "measure/background.h"

#include <math.h>

/* By this share a ratio may be off before it matters. Less than the seconds is a start-up's work.
 */
#define NOTABLE_SHARE 0.02
#define NOTABLE_SECONDS 0.1
#define UNLIKE_CPU_SHARES 1.5
#define SHORT_NAPTIME 5
/* A backend reports its changes within a second, and the launcher then needs up to two rounds. */
#define STATISTICS_DELAY 1
#define WAL_OF_A_READER 4096
#define WAL_OF_A_COMMIT 32
#define IDS_OF_A_READER 32 /* that others may take meanwhile */

void background_add(Background *background, const ServerUsage *usage, double capacity,
                    bool own_server)
{
    /* Workers that have ended were parallel ones, which keep to their turn, or autovacuum's. */
    const bool vacuumed = usage->autovacuums > 0;
    const double cpu = usage->other_cpu + (vacuumed ? usage->ended_cpu : 0);
    background->cpu += isnan(cpu) ? 0 : cpu;
    background->capacity += capacity;
    background->client_cpu += isnan(usage->client_cpu) ? 0 : usage->client_cpu;
    background->flushes =
        background->flushes || (usage->fsync && usage->wal_bytes > WAL_OF_A_READER);
    background->checkpoint = background->checkpoint || (own_server && usage->checkpoints > 0);
    background->unmeasured_vacuum = background->unmeasured_vacuum || (vacuumed && isnan(cpu));
}

/* Slices misjudge an arm that keeps the CPUs busy against one that waits for the disk, by 13%. */
static bool wait_for_the_disk_unequally(const Background *arms, size_t count)
{
    double least = INFINITY;
    double most = 0;
    bool flushes = false;
    for (const Background *arm = arms; arm < arms + count; arm++) {
        if (arm->capacity <= 0 || arm->client_cpu <= 0)
            continue;
        const double share = arm->client_cpu / arm->capacity;
        flushes = flushes || arm->flushes;
        least = fmin(least, share);
        most = fmax(most, arm->client_cpu >= NOTABLE_SECONDS ? share : 0);
    }
    return flushes && most > UNLIKE_CPU_SHARES * least;
}

/* Work that all arms have alike slows them alike, so it is the difference that counts. */
const char *background_reason(const Background *arms, size_t count)
{
    double least = INFINITY;
    double most = 0;
    size_t measured = 0;
    const char *reason = NULL;
    for (const Background *arm = arms; arm < arms + count; arm++) {
        if (arm->capacity <= 0)
            continue;
        measured++;
        least = fmin(least, arm->cpu / arm->capacity);
        most = fmax(most, arm->cpu >= NOTABLE_SECONDS ? arm->cpu / arm->capacity : 0);
        if (arm->checkpoint)
            reason = "a checkpoint began during timing";
        else if (arm->unmeasured_vacuum)
            reason = "autovacuum ran during timing";
    }
    if (reason == NULL && most - least > NOTABLE_SHARE)
        reason = "one server's background processes did more work than another's";
    if (reason == NULL && wait_for_the_disk_unequally(arms, count))
        reason = "one server waited for the disk far more than another";
    return measured > 1 ? reason : NULL;
}

double background_lead(const ServerUsage *usage, int64_t transactions, double naptime)
{
    const double count = (double)transactions;
    const bool writes = isnan(usage->wal_bytes)
                            ? usage->transaction_ids > fmin(IDS_OF_A_READER, count / 2)
                            : usage->wal_bytes > fmin(WAL_OF_A_READER, WAL_OF_A_COMMIT * count);
    return naptime <= SHORT_NAPTIME && writes ? STATISTICS_DELAY + 2 * naptime : 0;
}
