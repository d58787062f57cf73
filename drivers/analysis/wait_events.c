#include "analysis/wait_events.h"

#include <ctype.h>
#include <math.h>

#include "base/mem.h"

/* Those that changed in more than case, underscores or a final "Lock". Most did so in 13. */
static const char *const renamed[][2] = {
    {"LWLock:CLogControlLock", "LWLock:XactSLRU"},
    {"LWLock:SubtransControlLock", "LWLock:SubtransSLRU"},
    {"LWLock:MultiXactOffsetControlLock", "LWLock:MultiXactOffsetSLRU"},
    {"LWLock:MultiXactMemberControlLock", "LWLock:MultiXactMemberSLRU"},
    {"LWLock:CommitTsControlLock", "LWLock:CommitTsSLRU"},
    {"LWLock:AsyncCtlLock", "LWLock:NotifySLRU"},
    {"LWLock:AsyncQueueLock", "LWLock:NotifyQueue"},
    {"LWLock:OldSerXidLock", "LWLock:SerialSLRU"},
    {"LWLock:SerializablePredicateLockListLock", "LWLock:SerializablePredicateList"},
    {"LWLock:clog", "LWLock:XactBuffer"},
    {"LWLock:subtrans", "LWLock:SubtransBuffer"},
    {"LWLock:multixact_offset", "LWLock:MultiXactOffsetBuffer"},
    {"LWLock:multixact_member", "LWLock:MultiXactMemberBuffer"},
    {"LWLock:proc", "LWLock:LockFastPath"},
    {"LWLock:buffer_io", "IPC:BufferIO"},
    {"LWLock:BufferIO", "IPC:BufferIO"},
    {"IPC:ClogGroupUpdate", "IPC:XactGroupUpdate"},
    {"Lock:speculative token", "Lock:spectoken"},
    {"Buffer:BufferShared", "LWLock:BufferContent"},
    {"Buffer:BufferShareExclusive", "LWLock:BufferContent"},
    {"Buffer:BufferExclusive", "LWLock:BufferContent"},
    {"Buffer:BufferCleanup", "BufferPin:BufferPin"},
};

static char *key_of(const char *event)
{
    for (size_t i = 0; i < COUNT_OF(renamed); i++)
        event = str_equal(event, renamed[i][0]) ? renamed[i][1] : event;
    Text key = {0};
    for (const char *at = event; *at != '\0' && !str_equal(at, "Lock"); at++) {
        if (*at != '_' && *at != '/')
            text_add_char(&key, (char)tolower((unsigned char)*at));
    }
    return text_take(&key);
}

bool wait_events_are_one(const char *a, const char *b)
{
    char *ours = key_of(a);
    char *theirs = key_of(b);
    return str_equal(ours, theirs);
}

double wait_event_share(const Figures *figures, const char *event)
{
    const Facts *evidence = &figures->result->evidence;
    double share = NAN;
    for (size_t i = 0; figures->ok && i < evidence->count; i++) {
        const Fact *fact = &evidence->items[i];
        if (str_equal(fact->kind, KIND_WAIT) && str_equal(fact->name, FACT_SHARE) &&
            wait_events_are_one(fact->item, event))
            share = fmax(share, 0) + figures_value(fact);
    }
    return share;
}
