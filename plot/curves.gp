# A grid of panels with a curve for each build. The program before it sets heading, legend, y_name,
# x_log, y_log and style. Roles:
#
#   series    a build's name              axis      the name of the x axis
#   tick      an x that was measured      point     y, with low and high
#   failure   a status in place of a point

builds = First[1] - 1
columns = panels == 1 ? 1 : panels == 2 || panels == 4 || (panels == 6 && x_log) ? 2 : 3
rows = (panels + columns - 1) / columns
width = columns == 1 ? 720 : 1080
panel_width = width / columns
panel_height = (columns == 1 ? 400 : columns == 2 ? 270 : 220) + title_lines * LINE

array KeyX[builds]; array KeyY[builds]
x = 22; y = 66
do for [s = 1:builds] {
    room = 44 + LETTER * strlen(Words[s])
    if (x + room > width) { x = 22; y = y + LINE + 3 }
    KeyX[s] = x; KeyY[s] = y; x = x + room
}
top = y + 18
height = top + rows * panel_height
eval OPEN
set multiplot
eval HEAD
set for [s = 1:builds] label Words[s] at screen across(KeyX[s]), down(KeyY[s]) \
    point pointtype shape(s) linecolor rgb colour(s) offset 1, -0.1 textcolor rgb INK

unset key
set border 3 linecolor rgb GREY
set tics nomirror out scale 0.5, 0 font SMALL textcolor rgb INK
set xtics offset 0, 0.3
set grid xtics ytics linetype 1 linecolor rgb PALE
set style fill transparent solid 0.2 noborder
if (y_log) { set logscale y }

# x is mapped by hand, because a log axis has no place for 0.
place(v) = !x_log ? v : v > 0 ? log10(v) : zero_place

do for [p = 1:panels] {
    least_x = NaN; most_x = NaN; has_zero = 0
    do for [i = First[p] + 1:Last[p]] {
        if (Role[i] eq "axis") { x_name = Words[i] }
        if (X[i] > 0) { least_x = smaller(least_x, X[i]); most_x = larger(most_x, X[i]) }
        has_zero = has_zero || X[i] == 0
    }
    # Panels share one y axis, so that they can be compared. A trace is read for its own course.
    own_axis = style eq "traces"
    least_y = NaN; most_y = NaN
    do for [i = First[own_axis ? p : 1]:Last[own_axis ? p : panels]] {
        if (Role[i] eq "point") {
            # An interval from two rounds can be vast, and must not flatten the curves.
            reach = style eq "tails" ? 1e9 : 2
            least_y = smaller(least_y, larger(smaller(Y[i], Low[i]), Y[i] / reach))
            most_y = larger(most_y, smaller(larger(Y[i], High[i]), Y[i] * reach))
        }
    }
    measured = known(most_y)
    if (!measured) { least_y = 1; most_y = 10 }
    zero_place = known(least_x) ? log10(least_x) - larger(0.5, log10(most_x / least_x) / 3) : 0
    from = !x_log ? 0 : has_zero ? zero_place : place(least_x)
    to = known(most_x) ? place(most_x) : x_log ? from : 1
    span = to > from ? to - from : 1
    pad = !x_log ? 0 : to > from ? span * 0.07 : 0.5
    set xrange [from - pad:to + (x_log ? pad : span * 0.03)]

    left = ((p - 1) % columns) * panel_width
    upper = top + ((p - 1) / columns) * panel_height
    plot_width = panel_width - 86
    set lmargin at screen across(left + 68)
    set rmargin at screen across(left + 68 + plot_width)
    set tmargin at screen down(upper + title_lines * LINE + 16)
    set bmargin at screen down(upper + panel_height - 52)
    set label Words[First[p]] at screen across(left + panel_width / 2 + 12), down(upper + 12) \
        center font BOLD textcolor rgb INK
    set label x_name at screen across(left + 68 + plot_width / 2), down(upper + panel_height - 18) \
        center font SMALL textcolor rgb GREY
    set label y_name at screen across(left + 16), down(upper + panel_height / 2 - 10) \
        center rotate font SMALL textcolor rgb GREY

    if (y_log) {
        bottom = round_down(least_y / 1.05); ceiling = round_up(most_y * 1.05)
        y_from = bottom * 0.999; y_to = ceiling * 1.001
        set ytics ("" ceiling * 10)
        do for [e = floor(log10(bottom)):ceil(log10(ceiling))] {
            do for [k = 1:(ceiling / bottom > 300 ? 1 : 3)] {
                set ytics add (short(Steps[k] * 10.0 ** e) Steps[k] * 10.0 ** e)
            }
        }
    } else {
        step = round_up(most_y / 6)
        y_from = 0; y_to = step * ceil(most_y * 1.03 / step)
        set ytics ("0" 0)
        do for [k = 1:7] { set ytics add (short(k * step) k * step) }
    }
    set yrange [y_from:y_to]
    if (!measured) { set ytics ("" 1) }

    if (x_log) { set xtics ("" to + 10) } else { set xtics autofreq round_up(span / 7.0) }
    free_from = -1e9
    stacked = 0
    do for [i = First[p] + 1:Last[p]] {
        at = known(X[i]) ? plot_width * (place(X[i]) - from + pad) / (span + 2 * pad) : 0
        if (Role[i] eq "tick") {
            tick = sprintf("%d", X[i]); half = LETTER * strlen(tick) / 2 + 2
            if (at - half > free_from) { set xtics add (tick place(X[i])); free_from = at + half }
            stacked = 0
        }
        if (Role[i] eq "failure") {
            # Upright, so that neighbours never run into each other.
            set label Words[i] at first place(X[i]), graph 0.04 rotate font SMALL front \
                offset (x_log ? -1.8 * stacked : 2 + 1.8 * stacked), 0 \
                textcolor rgb colour(Series[i])
            stacked = stacked + 1
        }
    }

    # A lone x makes no curve, so its points stand apart and say their values.
    lone = x_log && to == from
    apart = lone ? smaller(90, plot_width / (builds + 1.0)) : style eq "tails" ? 7 : 0
    nudge(s) = (s - (builds + 1) / 2.0) * apart * (to - from + 2 * pad) / plot_width
    do for [i = First[p] + 1:Last[p]] {
        if (lone && Role[i] eq "point") {
            set label sprintf(Y[i] >= 100 ? "%.0f" : "%.3g", Y[i]) font SMALL front \
                at place(X[i]) + nudge(Series[i]), Y[i] offset 1, 0.4 textcolor rgb INK
        }
    }

    # One block for each build. A failure breaks its line, and so never reads as 0.
    set print $Curves
    do for [s = 1:builds] {
        broken = 0
        do for [i = First[p] + 1:Last[p]] {
            if (Series[i] == s && Role[i] eq "failure") { broken = 1 }
            if (Series[i] == s && Role[i] eq "point") {
                if (broken) { print "" }
                broken = 0
                print place(X[i]) + nudge(s), Y[i], known(Low[i]) ? Low[i] : Y[i], \
                    known(High[i]) ? High[i] : Y[i]
            }
        }
        # Far outside, so that a build without a point still has a block.
        print ""; print to + 100 * span, least_y, least_y, least_y; print ""; print ""
    }
    unset print

    if (style eq "bands") {
        # gnuplot 5.4 clips a band wrongly where it leaves the panel.
        plot for [s = 1:builds] $Curves index s - 1 \
                using 1:(larger($3, y_from)):(smaller($4, y_to)) with filledcurves \
                linecolor rgb colour(s), \
            for [s = 1:builds] $Curves index s - 1 using 1:2:3:4 with yerrorbars \
                pointtype -1 linecolor rgb colour(s), \
            for [s = 1:builds] $Curves index s - 1 using 1:2 with linespoints \
                linewidth 2 pointtype shape(s) pointsize 0.9 linecolor rgb colour(s)
    }
    if (style eq "tails") {
        plot for [s = 1:builds] $Curves index s - 1 using 1:2:(0):($4 - $2) with vectors nohead \
                linewidth 1.2 linecolor rgb colour(s), \
            for [s = 1:builds] $Curves index s - 1 using 1:2:(0):($3 - $2) with vectors nohead \
                linewidth 4 linecolor rgb colour(s), \
            for [s = 1:builds] $Curves index s - 1 using 1:2 with linespoints \
                linewidth 1.5 pointtype shape(s) pointsize 0.9 linecolor rgb colour(s)
    }
    if (style eq "traces") {
        plot for [s = 1:builds] $Curves index s - 1 using 1:2 with linespoints linewidth 1.5 \
            pointtype shape(s) pointsize 0.7 pointnumber 6 linecolor rgb colour(s)
    }
    unset label
}
unset multiplot
unset output
