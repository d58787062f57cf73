/*
 * Where a run's servers live, and who runs them. A cleanup process outlives us, and removes the
 * folders even after kill -9. Any thread may use a Scratch.
 */
#ifndef PARTBENCH_SERVER_SCRATCH_H
#define PARTBENCH_SERVER_SCRATCH_H

#include "base/process.h"

typedef struct Scratch Scratch;

/* Data goes under $TMPDIR, else /var/tmp; sockets go under /tmp, for a short path. */
MUST_CHECK Scratch *scratch_new(Error *err);
void scratch_free(Scratch *scratch);

const char *scratch_folder(const Scratch *scratch);
/* NULL unless we are root: then $PARTBENCH_USER, else nobody. */
const Account *scratch_account(const Scratch *scratch);
/* Whether that account can get to a folder and read it, going by the modes alone. */
bool scratch_can_reach(const Scratch *scratch, const char *folder);
/* A path that does not exist yet, in a folder that no other user can enter. */
char *scratch_new_path(Scratch *scratch, const char *stem);
/* One that the servers' account can reach, and so can every user: its own mode must guard it. */
char *scratch_new_shared_path(Scratch *scratch, const char *stem);
/* Makes a private pair of folders for one server. */
MUST_CHECK bool scratch_new_home(Scratch *scratch, char **home, char **socket_folder, Error *err);
/* How many other runs this machine has now. */
int32_t scratch_other_runs(const Scratch *scratch);

#endif
