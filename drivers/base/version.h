/* Which partbench this is. */
#ifndef PARTBENCH_BASE_VERSION_H
#define PARTBENCH_BASE_VERSION_H

const char *version_number(void);
/* That it was built from, with "-dirty" after it if files were changed. "" if it is not known. */
const char *version_commit(void);

#endif
