#include "plan/action.h"

#include "base/directive.h"
#include "base/file.h"
#include "base/number.h"

#define NEWEST_CONCEIVABLE_RELEASE 99

bool action_load(Action *action, const char *path, Error *err)
{
    *action = (Action){.path = str_copy(path),
                       .name = path_stem(path),
                       .text = file_read_text(path, MEGABYTE, err)};
    Pairs directives = {0};
    bool ok = action->text != NULL &&
              directives_read(path, action->text, "since, rows", &directives, err);
    const char *since = pairs_get(&directives, "since");
    const int64_t major = since != NULL ? number_int_or(since, -1) : 0;
    ok = ok &&
         ((major >= 0 && major <= NEWEST_CONCEIVABLE_RELEASE) ||
          FAIL(err, ERROR_INPUT, "%s: the directive \"since\" takes a release, such as 14", path));
    const char *rows = pairs_get(&directives, "rows");
    action->leaves_any_rows = rows != NULL;
    ok = ok && (rows == NULL || str_equal(rows, "any") ||
                FAIL(err, ERROR_INPUT, "%s: the directive \"rows\" takes only \"any\"", path));
    action->since = ok ? (int32_t)major : 0;
    return ok && (action->files = setup_from_text(path, action->text, err)) != NULL;
}
