/*
 * answers [-M PROTOCOL] [-t TRANSACTIONS] [-T MS] [-w MS] [-c CLIENTS] [-D NAME=VALUE] [-v]
 *         -f SCRIPT... BASELINE OTHER [BASELINE_AGAIN]
 * Compares the answers of databases, given as connection strings. Prints "same after N", or the
 * evidence with | between its parts. -w is the timeout, and -v says how long each collection took.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "base/number.h"
#include "answers/answers.h"

static Answers *collect(AnswerRequest request, const char *conninfo, bool verbose, Error *err)
{
    Pairs endpoint = {0};
    pairs_set(&endpoint, "dbname", conninfo);
    request.endpoint = &endpoint;
    const int64_t began = clock_now();
    Answers *answers = answers_collect(&request, err);
    if (verbose)
        printf("%.3f s, ", clock_seconds(clock_now() - began));
    return answers;
}

static bool compare(AnswerRequest request, char **databases, bool verbose, Error *err)
{
    Answers *baseline = collect(request, databases[0], verbose, err);
    if (baseline == NULL)
        return false;
    request.transactions = answers_transactions(baseline);
    Answers *other = collect(request, databases[1], verbose, err);
    Answers *again = NULL;
    Facts evidence = {0};
    bool ok = other != NULL;
    bool differ = ok && answers_differ(baseline, NULL, other, &evidence);
    if (differ && databases[2] != NULL) {
        again = collect(request, databases[2], verbose, err);
        ok = again != NULL;
        differ = ok && answers_differ(baseline, again, other, &evidence);
    }
    for (size_t i = 0; differ && i < evidence.count; i++)
        printf("%s%s", evidence.items[i].value, i + 1 < evidence.count ? "|" : "\n");
    if (ok && !differ)
        printf("same after %" PRId64 "\n", request.transactions);
    return ok;
}

int main(int argc, char **argv)
{
    AnswerRequest request = {
        .seed = 1, .clients = 1, .time = 60 * NS_PER_S, .timeout = 60 * NS_PER_S};
    Pairs defines = {0};
    ProgramOptions options = {.defines = &defines};
    ScriptSource *scripts = mem_alloc((size_t)argc, sizeof *scripts);
    List texts = {0};
    Error err = {.message = "bad usage"};
    bool verbose = false;
    bool ok = true;
    interrupt_install();
    for (int option; ok && (option = getopt(argc, argv, "M:t:T:w:c:D:f:v")) != -1;) {
        char *text = NULL;
        if (option == 'M') {
            ok = protocol_parse(optarg, &options.protocol);
        } else if (option == 't') {
            request.transactions = number_int_or(optarg, 0);
        } else if (option == 'T' || option == 'w') {
            *(option == 'T' ? &request.time : &request.timeout) =
                number_int_or(optarg, 0) * NS_PER_MS;
        } else if (option == 'c') {
            request.clients = (int32_t)number_int_or(optarg, 1);
        } else if (option == 'D' && (text = strchr(optarg, '=')) != NULL) {
            *text = '\0';
            pairs_set(&defines, optarg, text + 1);
        } else if (option == 'f' && (text = file_read_text(optarg, MEGABYTE, &err)) != NULL) {
            scripts[texts.count] = (ScriptSource){optarg, text, 1};
            list_add_owned(&texts, text);
        } else {
            ok = verbose = option == 'v';
        }
    }
    Program *program =
        ok && argc - optind >= 2 ? program_new(scripts, texts.count, &options, &err) : NULL;
    request.program = program;
    ok = program != NULL && compare(request, argv + optind, verbose, &err);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    return !ok;
}
