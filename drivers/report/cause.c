#include "report/cause.h"

#include <math.h>
#include <stdio.h>

#include "report/labels.h"

#define FUNCTIONS_NAMED 3
#define WHOLE 1.004 /* a share that is still written as 100% */

Label cause_label(Metric unit, double change)
{
    Label label;
    snprintf(label.text, sizeof label.text, "%c%.38s", change < 0 ? '-' : '+',
             label_metric(unit, fabs(change)).text);
    return label;
}

char *cause_describe(const Ratio *ratio)
{
    ProfileChange change = profile_change_of(ratio);
    Text out = {0};
    if (change.count > 0 || change.path.count > 0)
        text_addf(&out, " A transaction costs %s %s.", cause_label(change.unit, change.total).text,
                  change.unit == METRIC_INSTRUCTIONS ? "instructions" : "of server CPU");
    double explained = 0;
    for (size_t i = 0; i < change.count && i < FUNCTIONS_NAMED; i++) {
        const FunctionChange *function = &change.functions[i];
        const bool called = function->caller[0] != '\0';
        text_addf(&out, "%s %s %s%s%s%s", i > 0 ? "," : " By function:", function->name,
                  cause_label(change.unit, function->after - function->before).text,
                  called ? " (called by " : "", function->caller, called ? ")" : "");
        explained += function->after - function->before;
    }
    /* The total is a net change, so a part of it may be larger than the whole. */
    const double share = explained / change.total;
    if (change.count > 0 && share > WHOLE)
        text_add(&out, ", which is all of that and more, as other code moved the other way");
    else if (change.count > 0 && share > 0)
        text_addf(&out, ", which is %s of that", label_percent(share).text);
    text_add(&out, change.count > 0 ? "." : "");
    char *path = list_join(&change.path, " > ");
    if (change.path.count > 0 && change.path_change / change.total > WHOLE)
        text_addf(&out, " The change is %s under %s, and %s elsewhere.",
                  cause_label(change.unit, change.path_change).text, path,
                  cause_label(change.unit, change.total - change.path_change).text);
    else if (change.path.count > 0)
        text_addf(&out, " %s of it lies under %s.",
                  label_percent(change.path_change / change.total).text, path);
    return text_take(&out);
}
