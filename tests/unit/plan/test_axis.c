#include "choices.h"

#include "base/mem.h"
#include "base/text.h"
#include "plan/axis.h"
#include "plan/matrix.h"

static Error err;

static void assert_owned(char *text, const char *expected)
{
    assert_string_equal(text, expected);
}

static void each_varied_name_is_an_axis(void **state)
{
    (void)state;
    Cell cell = {"select", "hash", 100, 2, "prepared", "logged", "work_mem=4MB; :Test=a=1"};
    assert_int_equal(axis_find(&cell, "parts"), AXIS_PARTS);
    assert_int_equal(axis_find(&cell, "settings"), AXIS_SETTINGS);
    assert_int_equal(axis_find(&cell, "WORK_MEM"), AXIS_FIRST_VARIED);
    assert_int_equal(axis_find(&cell, ":Test"), AXIS_FIRST_VARIED + 1);
    assert_int_equal(axis_find(&cell, "Test"), AXIS_FIRST_VARIED + 1);
    assert_true(axis_find(&cell, ":test") == AXIS_NONE);
    assert_owned(axis_bare_value(&cell, AXIS_FIRST_VARIED + 1), "a=1");
    assert_owned(axis_bare_value(&cell, AXIS_SETTINGS), "work_mem=4MB; :Test=a=1");

    Cell rest = cell_without(&cell, AXES_OF(AXIS_FIRST_VARIED) | AXES_OF(AXIS_PARTS));
    assert_owned(cell_describe(&rest),
                 "select, hash, 0 partitions, 2 clients, prepared, :Test=a=1");

    cell.settings = ":clients=3";
    assert_int_equal(axis_find(&cell, ":clients"), AXIS_SETTINGS);
    assert_int_equal(axis_find(&cell, "clients"), AXIS_CLIENTS);
    assert_owned(axis_option_name(&cell, AXIS_SETTINGS), ":clients");
    assert_owned(axis_bare_value(&cell, AXIS_SETTINGS), "3");
}

typedef struct {
    size_t builds;
    const char *parts, *clients, *varies, *compares;
    const char *expected; /* the compared axes with * on the gate's, and the tables' axis */
} AxesCase;

static char *chosen_axes(const AxesCase *given)
{
    Config config = config_defaults();
    choose(&config.parts, given->parts);
    choose(&config.clients, given->clients);
    choose(&config.varies, given->varies);
    choose(&config.compares, given->compares);
    BuildChoices builds;
    Matrix matrix;
    assert_true(build_choices_make(&builds, &config, &err));
    assert_true(matrix_make(&matrix, &config, &builds, &(Survey){0}, &err));
    const AxisRequest request = {.cells = matrix.cells,
                                 .cell_count = matrix.count,
                                 .build_count = given->builds,
                                 .names = &config.compares};
    ComparedAxes axes;
    Text text = {0};
    const bool ok = axes_choose(&request, &axes, &err);
    for (Axis axis = 0; ok && axis < axis_count(matrix.cells); axis++) {
        char *name = axis_option_name(matrix.cells, axis);
        if (axes.all & AXES_OF(axis))
            text_addf(&text, "%s%s ", name, axes.main & AXES_OF(axis) ? "*" : "");
    }
    char *along = axis_option_name(matrix.cells, axes.of_tables);
    text_addf(&text, ok ? "along %s" : "%s", ok ? along : err.message);
    return text_take(&text);
}

static void whatever_a_table_divides_is_compared(void **state)
{
    (void)state;
    static const AxesCase cases[] = {
        {1, "4", "2", "", "", "along parts"},
        {1, "0|4", "2", "", "", "parts* along parts"},
        {2, "0|4", "2", "", "", "build* along parts"},
        {1, "4", "1|2", "", "", "clients* along clients"},
        {1, "0|4", "1|2|3", "", "", "parts clients* along clients"},
        {1, "4", "2", "jit=on,off", "", "jit* along jit"},
        {2, "4", "2", "jit=on,off", "", "build* jit along jit"},
        {1, "0|4", "2", "", "scheme", "scheme* along scheme"},
        {2, "0|4", "2", "", "parts", "build parts* along parts"},
        {1, "4", "2", "jit=on,off|:n=1,2", "n", ":n* along :n"},
        {1, "4", "2", "", "build", "--compare build has only one value to compare"},
        {1, "4", "2", "", "jit", "--compare cannot take \"jit\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_owned(chosen_axes(&cases[i]), cases[i].expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_varied_name_is_an_axis),
        cmocka_unit_test(whatever_a_table_divides_is_compared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
