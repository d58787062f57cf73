# What each function gained or lost. It goes on from rows.gp. Roles:
#
#   bar  a change of x in row y. The series is its tone

do for [p = 1:panels] {
    least = 0; most = 0
    do for [i = First[p] + 1:Last[p]] {
        if (Role[i] eq "bar") { least = smaller(least, X[i]); most = larger(most, X[i]) }
    }
    at(v) = across(left + PLOT * (v - least) / (most - least))
    set arrow from screen at(0), down(Top[p]) to screen at(0), down(Top[p] + Rows[p] * ROW) nohead \
        front linecolor rgb INK
    do for [i = First[p] + 1:Last[p]] {
        if (Role[i] eq "bar") {
            y = Top[p] + (Y[i] - 0.5) * ROW
            set object rectangle from screen at(0), down(y - 7) to screen at(X[i]), down(y + 7) \
                fillcolor rgb tint(Series[i] == 1 ? BLUE : VERMILION, Y[i] == 1 ? 1 : 0.6) \
                fillstyle solid noborder
            set label Words[i] at screen across(left + PLOT + 12), down(y) font SMALL textcolor rgb INK
        }
    }
}
eval DRAW
