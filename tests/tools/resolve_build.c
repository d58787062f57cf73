/* resolve_build SPEC [CFLAGS [CONFIGURE [LAYOUTS]]]: obtains a build and describes it. */
#include <stdio.h>

#include "base/interrupt.h"
#include "builds/build.h"

int main(int argc, char **argv)
{
    const char *spec = argc > 1 ? argv[1] : NULL;
    const SourceOptions options = {
        .cflags = argc > 2 && argv[2][0] != '\0' ? argv[2] : NULL,
        .configure = argc > 3 ? argv[3] : NULL,
        .layouts = argc > 4 ? (int32_t)number_int_or(argv[4], 0) : 0,
    };
    Error err;
    interrupt_install();
    Build *build = build_check_spec(spec, &err) ? build_resolve(spec, &options, &err) : NULL;
    if (build == NULL) {
        fprintf(stderr, "%s\n%s\n%s\n", err.message, err.detail, err.hint);
        return err.kind == ERROR_INPUT ? 2 : err.kind == ERROR_INTERRUPTED ? 130 : 1;
    }
    printf("bindir=%s\nversion=%s\nsource=%s\nfingerprint=%s\n", build->bindir, build->version,
           build->source, build->fingerprint);
    printf("data_format=%s\noptimised=%s\nunbuilt=%s\nlayouts=%d\n", build->data_format,
           build->optimised, build->unbuilt, build->layout_count);
    for (int32_t layout = 1; layout <= build->layout_count; layout++)
        printf("server=%s/%s\n", build->bindir, build_layout_program(build, layout).text);
    build_free(build);
    return 0;
}
