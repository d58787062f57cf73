#include "lang/copy_rows.h"

#include <inttypes.h>
#include <string.h>

#include "base/mem.h"
#include "lang/lexer.h"
#include "lang/parser.h"
#include "lang/query.h"

/* Every client holds its own. */
#define MOST_MEGABYTES 64

static size_t next_line(const char *text, size_t at)
{
    at += strcspn(text + at, "\n");
    return at + (text[at] == '\n');
}

/* Notes that the rows depend on a variable, unless they have set it themselves by then. */
static void note_input(CopyRows *rows, int32_t slot)
{
    if (rows->repeats != NO_NODE && slot == rows->counter)
        return;
    for (size_t i = 0; i < rows->set_count; i++) {
        if (rows->sets[i].slot == slot)
            return;
    }
    for (size_t i = 0; i < rows->input_count; i++) {
        if (rows->inputs[i] == slot)
            return;
    }
    *MEM_PUSH(rows->inputs, rows->input_count) = slot;
}

static bool read_expression(Compiler *compiler, CopyRows *rows, int32_t *root)
{
    const Program *program = compiler->program;
    const size_t first = program->node_count;
    int32_t read = NO_NODE;
    if (!parser_read_expression(compiler, &read))
        return false;
    for (size_t i = first; i < program->node_count; i++) {
        if (program->nodes[i].kind == NODE_VARIABLE)
            note_input(rows, program->nodes[i].slot);
    }
    *root = read;
    compiler->at = next_line(compiler->source->text, compiler->at);
    return true;
}

/* Passes over the command's name, if the line starts with it. */
static bool accept_command(Compiler *compiler, const char *command)
{
    size_t at = compiler->at;
    if (!token_is(lexer_word(compiler->source->text, &at), command))
        return false;
    compiler->at = at;
    return true;
}

static bool read_repeats(Compiler *compiler, CopyRows *rows)
{
    if (!accept_command(compiler, "\\rows"))
        return true;
    if (!read_expression(compiler, rows, &rows->repeats))
        return false;
    rows->counter = compiler_slot(compiler, "row", strlen("row"));
    compiler->program->slots[rows->counter].assigned = true;
    while (accept_command(compiler, "\\set")) {
        RowSet set = {0};
        if (!parser_read_target(compiler, "set", &set.slot) ||
            !read_expression(compiler, rows, &set.root))
            return false;
        compiler->program->slots[set.slot].assigned = true;
        *MEM_PUSH(rows->sets, rows->set_count) = set;
    }
    return true;
}

/* `start` is where the lines are in the script. */
static void find_holes(Compiler *compiler, CopyRows *rows, size_t start)
{
    Template *lines = &rows->lines;
    for (const char *colon = lines->text; (colon = strchr(colon, ':')) != NULL; colon++) {
        const size_t at = (size_t)(colon - lines->text);
        const size_t length = name_length(colon + 1);
        if (length == 0 || (at > 0 && strchr(":\\", colon[-1]) != NULL))
            continue;
        const int32_t slot = compiler_slot(compiler, colon + 1, length);
        *MEM_PUSH(lines->holes, lines->hole_count) = (Hole){at, length + 1, slot};
        note_input(rows, slot);
        /* Within a field, an unknown name is most likely meant as text, as in {"a":true}. */
        if (at == 0 || strchr("\n\t,", colon[-1]) != NULL)
            compiler_note_use(compiler, slot, start + at, "it is sent as written");
    }
}

static bool read_lines(Compiler *compiler, CopyRows *rows, size_t command_end)
{
    const char *text = compiler->source->text;
    const size_t start = compiler->at;
    size_t end = start;
    for (; strcspn(text + end, "\r\n") != 2 || !str_starts_with(text + end, "\\.");
         end = next_line(text, end)) {
        compiler->at = end;
        if (text[end] == '\0')
            return COMPILE_FAIL(compiler, command_end,
                                "Write the rows under the command, and then a line with only \\.",
                                "the rows of this COPY have no end");
        if (accept_command(compiler, "\\rows") || accept_command(compiler, "\\set"))
            return COMPILE_FAIL(
                compiler, end, "Put one \\rows straight under the COPY, and each \\set under that.",
                "this command is among the rows of a COPY");
    }
    if (end == start && rows->repeats != NO_NODE)
        return COMPILE_FAIL(compiler, end, NULL, "\\rows has no row to repeat");
    rows->lines.length = end - start;
    rows->lines.text = str_copy_bytes(text + start, end - start);
    find_holes(compiler, rows, start);
    compiler->at = next_line(text, end);
    return true;
}

bool copy_rows_compile(Compiler *compiler)
{
    const char *text = compiler->source->text;
    const size_t command_end = compiler->at - 1;
    if (compiler->for_pgbench)
        return COMPILE_FAIL(compiler, command_end,
                            "Leave out `--driver pgbench`, or COPY from a file on the server.",
                            "pgbench cannot send the rows of COPY FROM STDIN");
    const Token after = lexer_word(text, &compiler->at);
    if (text[command_end] != ';' || (after.kind != TOKEN_END && !str_starts_with(after.text, "--")))
        return COMPILE_FAIL(compiler, after.at, "Its rows start on the next line.",
                            "COPY FROM STDIN must end with a semicolon, and end its line");
    compiler->at = next_line(text, compiler->at);
    Program *program = compiler->program;
    CopyRows *rows = &program->queries[program->query_count - 1].rows;
    rows->repeats = NO_NODE;
    return read_repeats(compiler, rows) && read_lines(compiler, rows, command_end);
}

/* A text that changes whenever one of the inputs does. A double's own text is rounded. */
static void describe_inputs(const CopyRows *rows, Variable *variables, Text *inputs)
{
    text_clear(inputs);
    for (size_t i = 0; i < rows->input_count; i++) {
        Variable *variable = &variables[rows->inputs[i]];
        const char *text = variable_text(variable);
        if (text != NULL)
            text_addf(inputs, "%zu:%s", variable->length, text);
        if (variable->has_value && variable->value.type == VALUE_DOUBLE)
            text_addf(inputs, "=%a", variable->value.real);
        text_add_char(inputs, ';');
    }
}

static bool count_repeats(const CopyRows *rows, Scope *scope, int64_t *count, Error *err)
{
    Value value = value_int(1);
    return (rows->repeats == NO_NODE || expr_evaluate(scope, rows->repeats, &value, err)) &&
           value_to_int(value, count, err) &&
           (*count >= 0 || FAIL(err, ERROR_INPUT, "\\rows cannot take %" PRId64, *count));
}

static bool make_afresh(const CopyRows *rows, Scope *scope, MadeRows *made, Error *err)
{
    int64_t count = 0;
    if (!count_repeats(rows, scope, &count, err))
        return false;
    if (made->left == NULL)
        made->left = mem_alloc(rows->set_count + 1, sizeof *made->left);
    text_clear(&made->rows);
    for (int64_t row = 0; row < count; row++) {
        if (rows->repeats != NO_NODE)
            variable_set(&scope->variables[rows->counter], made->left[0] = value_int(row));
        for (size_t i = 0; i < rows->set_count; i++) {
            if (!expr_evaluate(scope, rows->sets[i].root, &made->left[i + 1], err))
                return false;
            variable_set(&scope->variables[rows->sets[i].slot], made->left[i + 1]);
        }
        query_fill(&rows->lines, scope->variables, &made->rows);
        if (made->rows.length > (size_t)MOST_MEGABYTES << 20)
            return FAIL_HINT(err, ERROR_INPUT, "Send fewer with each COPY.",
                             "the rows come to over %d MB", MOST_MEGABYTES);
    }
    return true;
}

bool copy_rows_make(const CopyRows *rows, Scope *scope, MadeRows *made, Text *room, Error *err)
{
    describe_inputs(rows, scope->variables, room);
    if (made->reusable && str_equal(text_string(room), text_string(&made->inputs))) {
        if (rows->repeats == NO_NODE || made->rows.length == 0)
            return true;
        variable_set(&scope->variables[rows->counter], made->left[0]);
        for (size_t i = 0; i < rows->set_count; i++)
            variable_set(&scope->variables[rows->sets[i].slot], made->left[i + 1]);
        return true;
    }
    text_clear(&made->inputs);
    text_add(&made->inputs, text_string(room));
    const Rng before = scope->rng;
    const bool ok = make_afresh(rows, scope, made, err);
    made->reusable = ok && before.low == scope->rng.low && before.high == scope->rng.high;
    return ok;
}

void copy_rows_free(MadeRows *made)
{
    text_free(&made->rows);
    text_free(&made->inputs);
    mem_free(made->left);
}
