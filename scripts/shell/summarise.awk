# Lays out the rows of summarise.sh, whose first field says what each is. In all but a run, fields
# 2 to 8 are a cell's key: workload, scheme, parts, clients, protocol, storage and settings. An
# arm's key has the build after them.

function cell_key(    i, key) {
    for (i = 2; i <= 8; i++) key = key $i FS
    return key
}

function arm_key() {
    return cell_key() $9 FS
}

function number(value) {
    return sprintf(value >= 99.95 ? "%.0f" : value >= 9.995 ? "%.1f" : value >= 0.1 ? "%.2f" : "%.2g", value)
}

# An arm is named by what varies within its run.
function arm_name(key,    field, i, name, part) {
    split(key, field, FS)
    for (i = 1; i <= 8; i++) {
        if (values[i] <= (i == 8 ? 2 : 1) && !(i == 3 && values[4] == 1)) continue
        part = field[i]
        if (i == 3) part = part == 0 ? "plain table" : part (part == 1 ? " partition" : " partitions")
        if (i == 4) part = part (part == 1 ? " client" : " clients")
        name = name (name == "" ? "" : ", ") part
    }
    return name
}

function add_row(name, ratio, interval, verdict, theirs,    cell, i) {
    split(name FS ratio FS interval FS verdict FS theirs, cell, FS)
    line_count++
    for (i = 1; i <= 5; i++) {
        table[line_count, i] = cell[i]
        if (length(cell[i]) > width[i]) width[i] = length(cell[i])
    }
}

# A count gets a line of its own, because the last column holds only what others measured.
function add_deadlocks(key, baseline) {
    if (shape == "deadlocks")
        whole[++line_count] = "    deadlocks: " deadlocks[key] (baseline == "" ? "" : ", against " deadlocks[baseline])
}

function add_ratio(key, row,    field, name, baseline) {
    split(row, field, FS)
    name = arm_name(key)
    if (field[10] == "build") baseline = substr(key, 1, length(key) - length(field[9] FS)) field[11] FS
    else name = name (name == "" ? "" : ", ") "against " field[10] " " field[11]
    verdicts[field[15]]++
    add_row(name, number(field[12]),
        field[14] == "" ? "" : number(field[13]) " to " number(field[14]),
        field[15] (field[16] == "" ? "" : " (" field[16] ")"), baseline == "" ? "" : published[key])
    add_deadlocks(key, baseline)
}

function end_run(    i, j, key) {
    for (i = 1; i <= arm_count; i++) {
        key = arms[i]
        if (status[key] != "ok") {
            failed++
            add_row(arm_name(key), "", "", status[key] (values[8] == 2 ? " on " build[key] : ""), "")
        }
        for (j = 1; j <= ratio_count[key]; j++) add_ratio(key, ratios[key, j])
        if (status[key] == "ok" && values[8] == 1 && shape == "deadlocks" && !ratio_count[key]) {
            add_row(arm_name(key))
            add_deadlocks(key)
        }
    }
    if (line_count == heading_line) add_row("no ratio")
    arm_count = 0
    split("", values); split("", seen); split("", ratio_count); split("", published)
    split("", borrowed)
}

BEGIN { add_row("", "ratio", "95% interval", "verdict", "published") }

$1 == "run" {
    end_run()
    whole[heading_line = ++line_count] = $2 ": " $3
    sub(/ +$/, "", whole[line_count])
    metric = $4
    shape = $5
}

$1 == "published" {
    if (!($11 in mark)) credits[mark[$11] = ++credit_count] = $11
    key = arm_key()
    published[key] = published[key] (published[key] == "" ? "" : ", ") number($10) " [" mark[$11] "]"
}

# A plain table that several schemes share was measured once, and counts once.
$1 == "cell" { borrowed[cell_key()] = $9 != "" }

$1 == "ratio" && ($10 == "scheme" || !borrowed[cell_key()]) {
    ratios[arm_key(), ++ratio_count[arm_key()]] = $0
    if ($10 == "build") builds = $11
}

$1 == "arm" {
    key = arm_key()
    if (!borrowed[cell_key()] || ratio_count[key]) arms[++arm_count] = key
    build[key] = $9
    status[key] = $10
    deadlocks[key] = $11
    for (i = 1; i <= 8; i++) if (!seen[i, $(i + 1)]++) values[i]++
}

END {
    end_run()
    if (credit_count == 0) table[1, 5] = ""
    printf "Summary: %d faster, %d slower, %d the same, %d undecided, %d not measured.\n",
        verdicts["faster"], verdicts["slower"], verdicts["same"], verdicts["undecided"], failed
    print "Each ratio is " metric " over " (builds != "" ? builds : "the baseline") "'s.\n"
    for (line = 1; line <= line_count; line++) {
        text = sprintf("  %-" width[1] "s  %" width[2] "s  %-" width[3] "s  %-" width[4] "s  %s",
            table[line, 1], table[line, 2], table[line, 3], table[line, 4], table[line, 5])
        sub(/ +$/, "", text)
        print line in whole ? whole[line] : text
    }
    if (credit_count > 0) print "\nPublished ratios are patched over master, on other hardware and other commits:"
    for (i = 1; i <= credit_count; i++) print "  [" i "] " credits[i]
}
