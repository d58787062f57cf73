#include "cli/out_folder.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>

#include "base/file.h"
#include "store/journal.h"

char *out_folder_named(const char *name)
{
    return name[0] == '~' ? path_absolute(name) : str_copy(name);
}

char *out_folder_new(Error *err)
{
    const time_t now = time(NULL);
    struct tm local;
    char stamp[32];
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&now, &local));
    if (!file_make_folders("results", err))
        return NULL;
    char *folder = str_format("results/%s", stamp);
    for (int32_t attempt = 2; mkdir(folder, 0777) != 0 && errno == EEXIST; attempt++)
        folder = str_format("results/%s-%d", stamp, attempt);
    return folder;
}

char *out_folder_make(const char *name, Error *err)
{
    if (name == NULL)
        return out_folder_new(err);
    char *folder = out_folder_named(name);
    if (journal_check_new(folder, err) && file_make_folders(folder, err))
        return folder;
    error_hint(err, "Name another folder with --out.");
    return NULL;
}
