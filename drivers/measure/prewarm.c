#include "measure/prewarm.h"

#include "answers/sql_tokens.h"
#include "base/arena.h"
#include "base/assets.h"
#include "base/file.h"
#include "base/mem.h"
#include "diagnose/blocks_read.h"
#include "server/conn.h"

/* Reading these takes less time than asking which of them are used. */
#define FEW_BLOCKS 4096

#define BEGIN                                                                                      \
    "BEGIN READ WRITE; SELECT set_config(name, '0', true) "                                        \
    "FROM unnest('{statement_timeout,transaction_timeout}'::text[]) AS name "                      \
    "WHERE current_setting(name, true) IS NOT NULL"
/* The extension goes again with the transaction. The warm-up may have cut or dropped a relation. */
#define PREWARM                                                                                    \
    "CREATE EXTENSION IF NOT EXISTS pg_prewarm SCHEMA pg_catalog; "                                \
    "SELECT set_config('search_path', extnamespace::regnamespace::text, true) "                    \
    "FROM pg_extension WHERE extname = 'pg_prewarm'; "                                             \
    "SELECT sum(pg_prewarm(oid, 'buffer', 'main', greatest(size - blocks, 0))) "                   \
    "FROM unnest('{%s}'::oid[], '{%s}'::bigint[]) AS chosen (oid, blocks), "                       \
    "div(pg_relation_size(oid), current_setting('block_size')::int) AS divided (quotient), "       \
    "int8(quotient) AS size WHERE size > 0"

/* In a transaction that is rolled back. *rows is NULL if the server refused, which is no failure.
 */
static bool ask(PGconn *conn, const char *sql, int64_t timeout, PGresult **rows, Error *err)
{
    *rows =
        conn_execute(conn, BEGIN, timeout, err) ? conn_query(conn, sql, CONN_PATIENT, err) : NULL;
    if ((*rows != NULL || err->kind == ERROR_SQL) && conn_execute(conn, "ROLLBACK", timeout, err))
        return true;
    PQclear(*rows);
    *rows = NULL;
    return false;
}

/* A table in a rare branch may go unused in the warm-up, and on one side only. */
static List names_in_scripts(const Program *program)
{
    List names = {0};
    for (size_t i = 0; i < program_statement_count(program); i++) {
        const SqlSpan sql = sql_tokens_new(program_statement(program, i)->source).all;
        for (const SqlToken *token = sql.at; token < sql.end; token++) {
            if (sql_is_name(token) && !list_has(&names, token->text))
                list_add(&names, token->text);
        }
    }
    return names;
}

/* In the order of their OIDs, with the server's counts as they stand. */
static bool read_relations(const Target *target, Relations *relations, Error *err)
{
    const char *sql = file_read_text(assets_path("scripts/sql/relation_use.sql"), MEGABYTE, err);
    PGresult *rows = NULL;
    if (sql == NULL || !ask(target->observer, sql, target->timeout, &rows, err))
        return false;
    const List names = names_in_scripts(target->program);
    for (int row = 0; rows != NULL && row < PQntuples(rows); row++)
        *MEM_PUSH(relations->items, relations->count) =
            (RelationUse){.oid = number_int_or(PQgetvalue(rows, row, 0), 0),
                          .blocks = number_int_or(PQgetvalue(rows, row, 1), 1),
                          .fetched = number_int_or(PQgetvalue(rows, row, 2), 0),
                          .root_fetched = number_int_or(PQgetvalue(rows, row, 3), 0),
                          .root_named = list_has(&names, PQgetvalue(rows, row, 4))};
    PQclear(rows);
    return true;
}

static bool note_use(const ArmRound *arm, Relations relations, Error *err)
{
    const Target *target = &arm->target;
    Prewarm *prewarm = arm->state->prewarm;
    double buffers = 0;
    if (!conn_number(target->observer, "SELECT pg_size_bytes(current_setting('shared_buffers'))",
                     target->timeout, &buffers, err))
        return false;
    prewarm->room = number_min((int64_t)buffers, prewarm->most_bytes) / BLOCK_BYTES;
    if (prewarm_blocks(relations) > number_min(FEW_BLOCKS, prewarm->room)) {
        Relations now = {0};
        if (!(blocks_await_counts(target, err) || err->kind == ERROR_SQL) ||
            !read_relations(target, &now, err))
            return false;
        relations = prewarm_used(relations, now);
    }
    Arena *rounds = arena_switch(arena_of(prewarm));
    prewarm->relations = prewarm_choose(relations, INT64_MAX);
    arena_switch(rounds);
    return true;
}

static bool warm_up_and_note_use(ArmStep *warm_up, ArmRound *arm, Error *err)
{
    Relations relations = {0};
    const int64_t began = clock_now();
    if (!read_relations(&arm->target, &relations, err))
        return false;
    arm->once_only = clock_now() - began;
    if (!warm_up(arm, err))
        return false;
    const int64_t warmed = clock_now();
    const bool ok = note_use(arm, relations, err);
    arm->once_only += clock_now() - warmed;
    return ok;
}

bool prewarm_is_large(const Prewarm *prewarm)
{
    return prewarm_blocks(prewarm->relations) > FEW_BLOCKS;
}

bool prewarm_fill(Prewarm *prewarm, PGconn *conn, int64_t timeout, Error *err)
{
    /* The load does not make up for a few blocks, so either all sides get them or none does. */
    if (prewarm->by_load || prewarm->relations.count == 0 ||
        (*prewarm->any_by_load && !prewarm_is_large(prewarm)))
        return true;
    const Relations chosen = prewarm_choose(prewarm->relations, prewarm->room);
    Text oids = {0};
    Text blocks = {0};
    for (size_t i = 0; i < chosen.count; i++) {
        text_addf(&oids, "%s%s", i > 0 ? "," : "", number_int(chosen.items[i].oid).text);
        text_addf(&blocks, "%s%s", i > 0 ? "," : "", number_int(chosen.items[i].blocks).text);
    }
    PGresult *rows = NULL;
    const bool ok = ask(conn, str_format(PREWARM, text_string(&oids), text_string(&blocks)),
                        timeout, &rows, err);
    prewarm->by_load = ok && rows == NULL;
    *prewarm->any_by_load = *prewarm->any_by_load || prewarm->by_load;
    PQclear(rows);
    return ok;
}

bool prewarm_after(ArmStep *warm_up, ArmRound *arm, Error *err)
{
    Prewarm *prewarm = arm->state->prewarm;
    if (!(prewarm->room > 0 ? warm_up(arm, err) : warm_up_and_note_use(warm_up, arm, err)) ||
        !prewarm_fill(prewarm, arm->target.observer, arm->target.timeout, err))
        return false;
    if (prewarm->by_load && prewarm_is_large(prewarm) && arm->state->installation->remote == NULL)
        list_add_owned(&arm->warnings,
                       str_format("\"%s\" could not use contrib's pg_prewarm. So "
                                  "the load had to fill the buffers, which takes longer, and which "
                                  "scans of a large table hardly do",
                                  arm->state->arm->build->name));
    return true;
}

bool prewarm_needs_load(const ArmRound *arm)
{
    const Prewarm *prewarm = arm->state->prewarm;
    /* Of arms that do not fit together, the last to be warmed would begin with an advantage. */
    return prewarm->by_load && prewarm_is_large(prewarm) &&
           (arm->sharers == 1 ||
            arm->sharers * prewarm_blocks(prewarm->relations) <= prewarm->room);
}
