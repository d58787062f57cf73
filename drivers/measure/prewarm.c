#include "measure/prewarm.h"

#include "base/arena.h"
#include "base/assets.h"
#include "base/file.h"
#include "base/mem.h"
#include "diagnose/blocks_read.h"
#include "plan/prewarm_choice.h"
#include "server/conn.h"

#define BEGIN "BEGIN READ WRITE; SET LOCAL statement_timeout = 0"
/* The extension goes again with the transaction. The warm-up may have cut or dropped a relation. */
#define PREWARM                                                                                    \
    "CREATE EXTENSION IF NOT EXISTS pg_prewarm SCHEMA pg_catalog; "                                \
    "SELECT set_config('search_path', extnamespace::regnamespace::text, true) "                    \
    "FROM pg_extension WHERE extname = 'pg_prewarm'; "                                             \
    "SELECT sum(pg_prewarm(oid, 'buffer', 'main', greatest(size - blocks, 0))) "                   \
    "FROM unnest('{%s}'::oid[], '{%s}'::bigint[]) AS chosen (oid, blocks), "                       \
    "div(pg_relation_size(oid), current_setting('block_size')::int) AS divided (quotient), "       \
    "int8(quotient) AS size WHERE size > 0"

typedef struct {
    RelationUse *items; /* in the order of their OIDs */
    size_t count;
    int64_t blocks;
} Relations;

/* In a transaction that is rolled back. */
static PGresult *ask(PGconn *conn, const char *sql, int64_t timeout, Error *err)
{
    if (!conn_execute(conn, BEGIN, timeout, err))
        return NULL;
    PGresult *result = conn_query(conn, sql, CONN_PATIENT, err);
    if ((result != NULL || err->kind == ERROR_SQL) &&
        !conn_execute(conn, "ROLLBACK", timeout, err)) {
        PQclear(result);
        return NULL;
    }
    return result;
}

static bool read_relations(const Target *target, Relations *relations, Error *err)
{
    const char *sql = file_read_text(assets_path("scripts/sql/relation_use.sql"), MEGABYTE, err);
    PGresult *rows = sql != NULL ? ask(target->observer, sql, target->timeout, err) : NULL;
    for (int row = 0; rows != NULL && row < PQntuples(rows); row++) {
        const RelationUse relation = {.oid = number_int_or(PQgetvalue(rows, row, 0), 0),
                                      .blocks = number_int_or(PQgetvalue(rows, row, 1), 1),
                                      .fetched = number_int_or(PQgetvalue(rows, row, 2), 0),
                                      .root_fetched = number_int_or(PQgetvalue(rows, row, 3), 0)};
        *MEM_PUSH(relations->items, relations->count) = relation;
        relations->blocks += relation.blocks;
    }
    const bool ok = rows != NULL;
    PQclear(rows);
    return ok;
}

/* The counts begin with those of the setup. A relation that is gone by now keeps none. */
static void count_since(Relations *before, const Relations *now)
{
    size_t at = 0;
    for (RelationUse *one = before->items; one < before->items + before->count; one++) {
        while (at < now->count && now->items[at].oid < one->oid)
            at++;
        const RelationUse later =
            at < now->count && now->items[at].oid == one->oid ? now->items[at] : *one;
        one->fetched = later.fetched - one->fetched;
        one->root_fetched = later.root_fetched - one->root_fetched;
    }
}

static bool choose(const ArmRound *arm, Relations *relations, Error *err)
{
    const Target *target = &arm->target;
    Prewarm *prewarm = arm->state->prewarm;
    double buffers = 0;
    if (!conn_number(target->observer, "SELECT pg_size_bytes(current_setting('shared_buffers'))",
                     target->timeout, &buffers, err))
        return false;
    const int64_t room = number_min((int64_t)buffers, prewarm->most_bytes) / BLOCK_BYTES;
    Relations now = {0};
    if (relations->blocks > number_min(PREWARM_FEW_BLOCKS, room) &&
        !(blocks_await_counts(target, err) && read_relations(target, &now, err)))
        return false;
    count_since(relations, &now);
    const size_t count = prewarm_choose(relations->items, relations->count, room);
    Text oids = {0};
    Text blocks = {0};
    for (size_t i = 0; i < count; i++) {
        text_addf(&oids, "%s%s", i > 0 ? "," : "", number_int(relations->items[i].oid).text);
        text_addf(&blocks, "%s%s", i > 0 ? "," : "", number_int(relations->items[i].blocks).text);
        prewarm->blocks += relations->items[i].blocks;
    }
    Arena *rounds = arena_switch(arena_of(prewarm));
    prewarm->sql = str_format(PREWARM, text_string(&oids), text_string(&blocks));
    arena_switch(rounds);
    return true;
}

bool prewarm_fill(const Prewarm *prewarm, PGconn *conn, int64_t timeout, List *warnings, Error *err)
{
    if (prewarm->blocks == 0)
        return true;
    PGresult *result = ask(conn, prewarm->sql, timeout, err);
    const bool filled = result != NULL;
    PQclear(result);
    if (!filled && err->kind == ERROR_SQL && prewarm->blocks > PREWARM_FEW_BLOCKS)
        list_add(warnings,
                 "a server lacks pg_prewarm or does not let us create it, so its rounds began "
                 "with cold buffers. Longer rounds make up for that: give fewer --rounds");
    return filled || err->kind == ERROR_SQL;
}

static bool warm_up_and_choose(ArmStep *warm_up, ArmRound *arm, Error *err)
{
    Relations relations = {0};
    const int64_t began = clock_now();
    if (!read_relations(&arm->target, &relations, err))
        return false;
    arm->once_only = clock_now() - began;
    if (!warm_up(arm, err))
        return false;
    const int64_t warmed = clock_now();
    const bool ok = choose(arm, &relations, err);
    arm->once_only += clock_now() - warmed;
    return ok;
}

bool prewarm_after(ArmStep *warm_up, ArmRound *arm, Error *err)
{
    const Prewarm *prewarm = arm->state->prewarm;
    return (prewarm->sql != NULL ? warm_up(arm, err) : warm_up_and_choose(warm_up, arm, err)) &&
           prewarm_fill(prewarm, arm->target.observer, arm->target.timeout, &arm->warnings, err);
}
