# shellcheck shell=bash
# shellcheck disable=SC2154 # common.sh sets $work, $bin and $usual_cache
# shellcheck disable=SC2016 # awk expands them
# The rows of calibrate.sh on choosing a design: the scaling of memory, and cases with known answers.

# Events of 200 tenants over 20 weeks, in the order of their time, under a random key.
events_setup() {
    cat <<'END'
CREATE TABLE events (id uuid NOT NULL, tenant int NOT NULL, created_at timestamptz NOT NULL, note text);
INSERT INTO events SELECT md5(n::text)::uuid, 1 + (hashint4(n) & 2147483647) % 200,
    timestamptz '2025-01-06 UTC' + interval '3360 hours' * ((n - 0.5) / :rows)::float8, repeat('x', 100)
FROM generate_series(1, :rows) AS n;
ALTER TABLE events ADD PRIMARY KEY (id);
END
}

events_scripts() {
    cat >"$work/insert.sql" <<'END'
\set tenant random(1, 200)
\set n random(1, 1000000000000000)
INSERT INTO events VALUES (md5('new' || :n)::uuid, :tenant, '2025-05-25 12:00 UTC', repeat('y', 100));
END
    cat >"$work/by-id.sql" <<'END'
\set n random(1, :rows)
SELECT note FROM events WHERE id = md5(:n::text)::uuid;
END
    cat >"$work/of-tenant.sql" <<'END'
\set tenant random(1, 200)
SELECT max(note) FROM events WHERE tenant = :tenant;
END
}

# choose NAME RELEASE ROWS OPTION...: a run on those events.
choose() {
    PARTBENCH_CACHE=$usual_cache measure "$1" --build "release:$2" --setup "$work/events.sql" \
        --define "rows=$3" --partition-by events:created_at --partition-by events:tenant "${@:4}"
}

# scaling_case RELEASE: inserts and lookups, on a sample and on ten times its rows.
scaling_case() {
    local size worst orders=()
    for size in 250000 2500000; do
        choose "scaling-$size" "$1" "$size" --production 400GB:72GB --interval month --parts 8 \
            --script "$work/insert.sql@9" --script "$work/by-id.sql@1" --time 1.5
        csv "$work/scaling-$size/summary.csv" blocks_read,tps,parts >"$work/scaling-$size.txt"
        orders+=("$(sort -g -r -k 2 "$work/scaling-$size.txt" | awk '{ print $3 }' | paste -s -d ' ' -)")
        detail "$size rows: $(awk '{ printf "%s%d partitions read %.2f, at %d tps", (NR > 1 ? "; " : ""), $3, $1, $2 }' \
            "$work/scaling-$size.txt")"
    done
    worst=$(paste "$work"/scaling-{250000,2500000}.txt |
        awk '{ gap = $1 / $4 - 1; gap *= gap < 0 ? -100 : 100; if (gap > most) most = gap } END { printf "%.0f", most }')
    verdict "On $1, blocks read by a sample and by ten times it" "$worst%" 'within 25%' "$worst <= 25"
    verdict '  The counts of the designs, by their tps' "${orders[0]}" "${orders[1]}" "\"${orders[0]}\" == \"${orders[1]}\""
}

row_scaling() {
    events_setup >"$work/events.sql"
    events_scripts
    scaling_case 18
    scaling_case 15
}

# choice_case WHAT OPENING SCRIPT...
choice_case() {
    local found scripts=("${@:3}")
    choose choice 18 400000 --production 400GB:48GB --interval week --parts 16 --time 2 "${scripts[@]/#/--script=$work/}"
    found=$(reports choice "== $2")
    verdict "$1" "$found" yes "\"$found\" == \"yes\""
    detail "$(tr -s ' \n' '  ' <"$work/choice/report.txt" | sed 's/^[^=]*=* //; s/)\. .*/)./')"
}

row_choice() {
    events_setup >"$work/events.sql"
    events_scripts
    choice_case 'Inserts under a random key choose a range of time' 'Choose range on created_at' insert.sql
    choice_case "Scans of one tenant's rows choose a hash on the tenant" 'Choose hash on tenant' of-tenant.sql
    choice_case 'Lookups by the key alone choose no partitions' 'No design beats' by-id.sql
}
