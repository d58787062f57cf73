#include "replay/omission.h"

static const struct {
    const char *name;
    const char *clause;
    bool loses_work;
} wording[OMISSION_COUNT] = {
    [OMISSION_NONE] = {"kept", "are kept", false},
    [OMISSION_SESSION] = {"session", "are session commands, such as SET", false},
    [OMISSION_ADMINISTRATION] = {"administration", "use catalogs or administer the server", false},
    [OMISSION_UTILITY] = {"utility", "are DDL or maintenance", false},
    [OMISSION_COPY] = {"copy", "are COPY, whose rows no log has", true},
    [OMISSION_EXECUTE] = {"execute", "are SQL's own PREPARE or EXECUTE", true},
    [OMISSION_PARAMETERS] = {"parameters", "were logged without their parameters", true},
    [OMISSION_FAILED] = {"failed", "failed on your server", false},
    [OMISSION_INCOMPLETE] = {"incomplete", "are of transactions that the log has only in part",
                             false},
    [OMISSION_TOO_LONG] = {"too-long", "are of transactions that are too long", true},
    [OMISSION_RARE] = {"rare", "are of the rarest kinds", true},
    [OMISSION_FAILS_HERE] = {"fails-here", "fail on the setup's tables", true},
};

const char *omission_name(Omission omission)
{
    return wording[omission].name;
}

const char *omission_clause(Omission omission)
{
    return wording[omission].clause;
}

bool omission_loses_work(Omission omission)
{
    return wording[omission].loses_work;
}
