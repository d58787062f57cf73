/* Puts together the settings of one arm's server, in the order that server/settings.h gives. */
#ifndef PARTBENCH_MEASURE_ARM_SETTINGS_H
#define PARTBENCH_MEASURE_ARM_SETTINGS_H

#include "measure/run_state.h"
#include "server/sizes.h"

/* These need the datasets of the arm's cell. */
CellNeeds arm_needs(const RunState *run, const Arm *arm);
/* What only its cell or its setup decides: the sizes, and what the setup stored. */
Pairs arm_cell_settings(const RunState *run, const Arm *arm);
/* All that its server is started with. */
Pairs arm_server_settings(const RunState *run, const Arm *arm);

/* Warns if memory, or the user's shared_buffers, leaves a table to be scanned through a ring. */
void arm_warn_of_ring(RunState *run, const Arm *arm);
/* Refuses a setup's ALTER DATABASE or ALTER ROLE that would silently win over the user's choice. */
MUST_CHECK bool arm_check_stored_settings(const RunState *run, const Arm *arm, Error *err);

#endif
