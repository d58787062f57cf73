/*
 * Writes random pgbench scripts to FOLDER/1.sql and on, from a grammar. It leaves out the
 * differences that docs/language.md lists.
 *
 * Usage: language_cases RULE SEED COUNT FOLDER
 */
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/rng.h"

enum { MAX_CHOICES = 48, MAX_DEPTH = 7 };

/* In a choice, @X stands for rule X. Past MAX_DEPTH the first choice is taken, so it must end. */
typedef struct {
    char name;
    const char *choices[MAX_CHOICES];
} Rule;

static const Rule rules[] = {
    /* E: expressions, mostly well typed. */
    {'E', {"\\set a @i\n\\set b @d\n\\set c 2\n\\set t true\n@e@e@e@e@e@e"}},
    {'e', {"\\set c debug(@n)\n", "\\set a debug(@n)\n", "\\set t debug(@b)\n"}},
    {'i', {"@1", "@1", "@1@0", "@1@0@0", "@1@0@0@0@0", "0@1", ":scale", ":client_id + 1"}},
    {'0', {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"}},
    {'1', {"1", "2", "3", "4", "5", "6", "7", "8", "9"}},
    {'d', {"@0.5", "@1.@0@0", ".@1", "@1.", "@1e@0", "@1.@0E-@0", "pi()"}},
    {'l', {"@i", "@i", "@i", "@i", "@d", "@d", ":a", ":b", ":c", ":given", "@r", "@r", "@x"}},
    {'x',
     {"0", "0.0", "NULL", "-1", "9223372036854775807", "-9223372036854775808", "1e308", "@b",
      "4294967296", ":default_seed", ":random_seed", "(0.0 / 0)", ":real"}},
    {'r',
     {"random(1, 1000000)", "random(-@i, @i)", "random(@0, @1@0)", "random(5, 5)",
      "random_exponential(1, @i, @d)", "random_gaussian(-@i, 100000, 2.@0)",
      "random_gaussian(1, @i, @1.9)", "random_zipfian(1, @i, @1.@1)",
      "random_zipfian(-@i, 1000000, 1.0@1)"}},
    {'o', {"+", "-", "*", "/", "%", "+", "-", "*", "&", "|", "#", "<<", ">>"}},
    {'n',
     {"@l", "@l", "@l", "@l", "@l", "@l @o @l", "@l @o @n", "@n@o@l", "@l @o \\\n @l @o @l", "(@n)",
      "-@n", "+@n", "~@n", "@f", "@f", "@f", "CASE WHEN @b THEN @n ELSE @n END",
      "case when @n then @n when @b then @n end"}},
    {'f',
     {"abs(1 * (@n))", "int(@n)", "DOUBLE(@n)", "sqrt(@l)", "ln(@l)", "exp(@l)", "pow(@l, @0)",
      "power(@l, @d)", "mod(@n, @l)", "least(@n)", "least(@l, @l, @l)", "greatest(@n, @l)",
      "hash(@n) % 1000", "hash_murmur2(@l, @l) / 999", "hash_fnv1a(@l) >> 9",
      "hash_fnv1a(@l, @l) % 999", "debug(@n)", "random(@l, 1e7)"}},
    {'c', {"=", "<>", "!=", "<", "<=", ">", ">="}},
    {'b',
     {"@k", "@k", "(@n @c @n)", "(@r @c @r)", "NOT @l @c @l", "not @b", "@b AND @b", "@b or @b",
      "(@b)", "(@n) IS NULL", "@l notnull", "@l ISNULL", "@b is not @v", "@b IS @v"}},
    {'k', {"@v", "@v", ":t", ":flag"}},
    {'v', {"true", "FALSE", "True", "false", "null"}},

    /* T: tokens in any order, of which some happen to parse. */
    {'T', {"\\set x debug(@p@u @j @p@u)\n", "\\set x debug(@p@u @j @p@u @j @p@u)\n"}},
    {'p', {"", "", "", "", "", "not ", "-", "~", "- -", "+"}},
    {'u', {"@0", "@0", "@d", "@v", "null", "null", ":flag", "(@u @j @u)", "@w"}},
    {'j', {"@o", "@o", "@c", "@c", "and", "or", "is null @o", "is not true @c", "isnull or", "@w"}},
    {'w',
     {"", "(", ")", ",", "is", "not", "end", "9223372036854775808", "1e999", "1e", ":unset", ";",
      "pi(1)", "hash()", "nosuch(1)", "case 1 end", "=="}},

    /* S: whole scripts for the simple protocol. P: for the other two. */
    {'S', {"@h@s@m@s@m@s@z"}},
    {'P', {"@h@q@m@q@Q@m@q@z"}},
    {'h', {"--# title: a header\n\\set a @r\n\\set b @d\n\\set c 0\n\\set t false\n"}},
    {'z', {"", "SELECT 1", "SELECT :a::text -- open", "-- the end", "\n\n", "SELECT 2;\n/* c */"}},
    {'_', {" ", " ", " ", "\n", "\n\n\t", " /* ; /* ' */ */ ", " -- ; \\set '\n"}},
    {'g',
     {"1", ":a::text", ":b::text", ":t::text", ":given::text", "'a;b'", "'it''s'", "'\\'",
      "E'\\';'", "e'a'\n'\\';'", "$$;'$$", "$q$ $$; $q$", "1 AS \"x;'\"", "2 AS a$b$",
      "(SELECT@_3)", "'\xC3\xA9'", "'1:2'::text", "':::a'", "4 \\:\\:int"}},
    {'q',
     {"SELECT@_@g;\n", "select @g,@_@g@_;", "  -- before\n/* kept */ SELECT @g; -- after\n",
      "SELECT @g\n\\set c @0\n", "SELECT :a::text AS c, @d AS b \\gset\n",
      "SELECT @0 AS c, true AS t;\n\\GSET\n", "SELECT NULL AS c \\gset p_\nSELECT :p_c::text;\n",
      "SELECT generate_series(1, @0) AS c \\aset\n", "BEGIN; SELECT @g; END;\n", "@I"}},
    {'I', {"\\if @b\n@q\n\\endif\n", "\\if @n\n@q\n\\elif @b\n@m\\else\n@q\n\\endif\n"}},
    {'Q',
     {"\\startpipeline\nSELECT @g;\n\\set a random(0, @i)\nSELECT :a::text, @g;\n\\endpipeline\n"}},
    {'s',
     {"@q", "@q", "@q", "SELECT ':a :b:c :unset ::a', 1 AS t_:scale; -- :a\n",
      "SELECT @g \\; SELECT @g;\n", "SELECT 1 AS a \\; SELECT @0 AS c \\gset\n",
      "SELECT @0 AS a \\; SELECT 1 AS b WHERE false \\; SELECT @0 AS c \\aset\n", ";",
      "SELECT generate_series(1, greatest(@0 / 4, 1)) AS c \\gset\n", "SELECT :{?a};", "@R"}},
    {'R',
     {"SELECT 0; CREATE OR REPLACE FUNCTION pg_temp.f() RETURNS int BEGIN ATOMIC@_SELECT 1;"
      " SELECT CASE WHEN true THEN 2 END; END; SELECT 3;"}},
    {'m',
     {"\\set c debug(:c)\n", "@e", "\\sleep @0 us\n", "\\SLEEP @0us\n", "\\sleep :scale US\n",
      "\\if @r % 2\n@e\\elif @r % 2\n\\if @b\n@e\\endif\n\\elif @b\n\\else\n@e\\endif\n"}},
};

static const Rule *find_rule(char name)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (rules[i].name == name)
            return &rules[i];
    }
    return NULL;
}

static void expand(const Rule *rule, int32_t depth, Rng *rng, Text *text)
{
    uint64_t last = 0;
    while (depth < MAX_DEPTH && rule->choices[last + 1] != NULL)
        last++;
    for (const char *at = rule->choices[rng_up_to(rng, last)]; *at != '\0'; at++) {
        const Rule *inner = *at == '@' ? find_rule(*++at) : NULL;
        if (inner != NULL) /* leaves keep all their choices, however deep */
            expand(inner, strchr("il01dr", inner->name) != NULL ? 0 : depth + 1, rng, text);
        else
            text_add_char(text, *at);
    }
}

int main(int argc, char **argv)
{
    int64_t seed = 0;
    int64_t count = 0;
    const Rule *rule = argc == 5 ? find_rule(argv[1][0]) : NULL;
    if (rule == NULL || !number_parse_int(argv[2], &seed) || !number_parse_int(argv[3], &count)) {
        fputs("usage: language_cases E|T|S|P SEED COUNT FOLDER\n", stderr);
        return 2;
    }
    Rng rng = rng_seeded((uint64_t)seed);
    Error err;
    bool ok = true;
    for (int64_t i = 1; ok && i <= count; i++) {
        Text text = {0};
        expand(rule, 0, &rng, &text);
        char *path = str_format("%s/%s.sql", argv[4], number_int(i).text);
        ok = file_write_string(path, text_string(&text), &err);
    }
    if (!ok)
        fprintf(stderr, "language_cases: %s\n", err.message);
    return ok ? 0 : 1;
}
