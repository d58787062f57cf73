#include "logs.h"

#include "base/file.h"
#include "lang/script_state.h"

Error err;
List warnings;

static char *as_json(const char *text)
{
    return str_replaced(str_replaced(str_replaced(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n");
}

void log_add(Text *log, LogFormat format, int pid, const char *severity, const char *message,
             const char *detail)
{
    const bool error = str_equal(severity, "ERROR");
    const char *more = detail != NULL ? detail : "";
    const char *quoted = str_replaced(more, "\"", "\"\"");
    if (format == AS_CSV) {
        text_addf(log,
                  "2025-03-01 10:00:00.123 UTC,\"app\",\"shop\",%d,\"[local]\",67c2.%x,1,\"idle\","
                  "2025-03-01 09:00:00 UTC,3/0,0,%s,00000,\"%s\",\"%s\",,,,,\"%s\",,,\"psql\"\n",
                  pid, pid, severity, str_replaced(message, "\"", "\"\""), error ? "" : quoted,
                  error ? quoted : "");
    } else if (format == AS_JSON) {
        text_addf(
            log,
            "{\"timestamp\":\"2025-03-01 10:00:00.123 UTC\",\"pid\":%d,\"session_id\":\"67c2.%x\","
            "\"error_severity\":\"%s\",\"message\":\"%s\",\"%s\":\"%s\"}\n",
            pid, pid, severity, as_json(message), error ? "statement" : "detail", as_json(more));
    } else {
        const char *prefix = str_format("2025-03-01 10:00:00.123 UTC [%d] app@shop ", pid);
        text_addf(log, "%s%s:  %s\n", prefix, severity, str_replaced(message, "\n", "\n\t"));
        if (detail != NULL)
            text_addf(log, "%s%s:  %s\n", prefix, error ? "STATEMENT" : "DETAIL",
                      str_replaced(detail, "\n", "\n\t"));
    }
}

LogSample *log_sample_of(const Text *log)
{
    warnings = (List){0};
    assert_true(file_write("server.log", text_string(log), log->length, &err));
    return log_sessions_read("server.log", &warnings, &err);
}

LogSample *log_of_statements(const char *first, ...)
{
    Text log = {0};
    va_list rest;
    va_start(rest, first);
    for (const char *sql = first; sql != NULL; sql = va_arg(rest, const char *))
        log_add(&log, AS_CSV, 1, "LOG", str_format("statement: %s", sql), NULL);
    va_end(rest);
    return log_sample_of(&log);
}

List log_replay(const TransactionKind *kind, int times)
{
    const ScriptSource script = {"log", kind->script, 1, &kind->values};
    const Program *program = program_new(&script, 1, &(ProgramOptions){0}, &err);
    assert_non_null(program);
    assert_int_equal(program_warnings(program)->count, 0);
    ScriptState *state = script_state_new(program, &(ScriptSeed){.rng_seed = 7});
    List passes = {0};
    for (int pass = 0; pass < times; pass++) {
        Text sent = {0};
        Step step;
        script_state_begin(state, 0);
        while (script_state_step(state, &step, &err) && step.kind == STEP_SQL) {
            text_add(&sent, step.sql);
            for (int i = 0; i < program_statement(program, step.statement)->param_count; i++)
                text_addf(&sent, "[%s]", step.params[i] != NULL ? step.params[i] : "null");
        }
        list_add(&passes, text_string(&sent));
    }
    script_state_free(state);
    return passes;
}
