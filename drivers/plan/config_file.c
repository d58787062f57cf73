#include "plan/config_file.h"

#include "base/conf.h"

bool config_file_read(const char *path, Pairs *settings, List *left_out, Error *err)
{
    (void)left_out;
    return conf_read_settings(path, settings, err);
}
