# Throughput and latency over time, one arm under another, all on the same scales. Roles:
#
#   point       at x: tps in y, p99 in low and the maximum in high. The series is the build
#   action      it ran from low to high        round   one ended at x
#   checkpoint  one began at x                 vacuum  autovacuum finished a table at x

heading = "Throughput and latency over time"
TPS = 70; LATENCY = 110; LEFT = 76
panel_height = title_lines * LINE + TPS + LATENCY + 62
width = 1000; height = 60 + panels * panel_height

most_x = 0; most_tps = 1; least_ms = NaN; most_ms = NaN; actions = 0; checkpoints = 0; vacuums = 0
do for [i = 1:marks] {
    if (Role[i] eq "point") {
        most_tps = larger(most_tps, Y[i])
        if (Low[i] > 0) { least_ms = smaller(least_ms, Low[i]); most_ms = larger(most_ms, High[i]) }
    }
    if (Role[i] eq "round") { most_x = larger(most_x, X[i]) }
    actions = actions || Role[i] eq "action"
    checkpoints = checkpoints || Role[i] eq "checkpoint"
    vacuums = vacuums || Role[i] eq "vacuum"
}
if (!known(most_ms)) { least_ms = 1; most_ms = 10 }
legend = "Latency: the thin line is the maximum, and the thick one p99. A grey line ends a round." . \
    (actions ? " Yellow: the action ran." : "") . \
    (checkpoints ? " Dashes: a checkpoint began." : "") . (vacuums ? " Triangles: autovacuum." : "")
eval OPEN
set multiplot
eval HEAD

unset key
set border 3 linecolor rgb GREY
set tics nomirror out scale 0.5, 0 font SMALL textcolor rgb INK
set grid ytics linetype 1 linecolor rgb PALE
set lmargin at screen across(LEFT); set rmargin at screen across(width - 20)
set xrange [0:larger(most_x, 0.01)]

do for [p = 1:panels] {
    upper = 60 + (p - 1) * panel_height + title_lines * LINE + 10
    build = 1
    set print $Points
    do for [i = First[p] + 1:Last[p]] {
        if (Role[i] eq "point") { build = Series[i]; print X[i], Y[i], Low[i], High[i] }
        if (Role[i] eq "action") {
            set object rectangle from first Low[i], graph 0 to first High[i], graph 1 behind \
                fillcolor rgb 0xF7EE8A fillstyle solid border rgb 0xF7EE8A
        }
        if (Role[i] eq "round") {
            print ""
            set arrow from first X[i], graph 0 to first X[i], graph 1 nohead linecolor rgb 0xAAAAAA
        }
        if (Role[i] eq "checkpoint") {
            set arrow from first X[i], graph 0 to first X[i], graph 1 nohead dashtype 2 linecolor rgb INK
        }
        if (Role[i] eq "vacuum") {
            set label "" at first X[i], graph 1 point pointtype 11 pointsize 0.9 linecolor rgb GREY
        }
    }
    # Far outside, so that there is always a point to plot.
    print -100 * most_x - 1, 0, least_ms, least_ms
    unset print

    set label Words[First[p]] at screen across(16), down(upper - title_lines * LINE) \
        font BOLD textcolor rgb INK
    set label "tps" at screen across(16), down(upper + TPS / 2) center rotate font SMALL textcolor rgb GREY
    set tmargin at screen down(upper); set bmargin at screen down(upper + TPS)
    unset logscale y
    step = round_up(most_tps / 3)
    set yrange [0:most_tps * 1.05]
    set ytics ("0" 0)
    do for [k = 1:3] { set ytics add (short(k * step) k * step) }
    set format x ""
    plot $Points using 1:2 with lines linewidth 1.3 linecolor rgb colour(build)
    unset label

    lower = upper + TPS + 12
    set label "ms" at screen across(16), down(lower + LATENCY / 2) center rotate font SMALL textcolor rgb GREY
    set label "seconds" at screen across((LEFT + width) / 2), down(lower + LATENCY + 32) center font SMALL \
        textcolor rgb GREY
    set tmargin at screen down(lower); set bmargin at screen down(lower + LATENCY)
    set yrange [round_down(least_ms):most_ms * 1.5]
    set logscale y
    set ytics ("" most_ms * 100)
    do for [e = -3:7] {
        do for [k = 1:(most_ms / least_ms > 30 ? 1 : 3)] {
            set ytics add (short(Steps[k] * 10.0 ** e) Steps[k] * 10.0 ** e)
        }
    }
    set format x "%g"
    plot $Points using 1:4 with linespoints linewidth 0.8 pointtype 7 pointsize 0.25 \
            linecolor rgb tint(colour(build), 0.6), \
        $Points using 1:3 with lines linewidth 1.8 linecolor rgb colour(build)
    unset label; unset object; unset arrow
}
unset multiplot
unset output
