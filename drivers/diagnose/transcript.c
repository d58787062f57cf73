/* Frees a transcript. */
#include "diagnose/transcript.h"

#include "base/mem.h"

void transcript_free(Transcript *transcript)
{
    for (size_t i = 0; i < transcript->execution_count; i++) {
        Execution *execution = &transcript->executions[i];
        for (size_t r = 0; r < execution->result_count; r++)
            query_result_free(&execution->results[r]);
        free(execution->results);
        pairs_free(&execution->values);
    }
    for (size_t i = 0; i < transcript->table_count; i++) {
        free(transcript->tables[i].name);
        free(transcript->tables[i].label);
        query_result_free(&transcript->tables[i].rows);
    }
    for (size_t i = 0; i < transcript->definition_count; i++) {
        free(transcript->definitions[i].name);
        free(transcript->definitions[i].column);
        free(transcript->definitions[i].text);
    }
    free(transcript->executions);
    free(transcript->tables);
    free(transcript->definitions);
    list_free(&transcript->statements);
    *transcript = (Transcript){0};
}
