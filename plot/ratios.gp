# Each ratio with its own interval, on a log axis. It goes on from rows.gp. Roles:
#
#   ratio   x in row y, with its interval from low to high. The series is its tone
#   screened  x in row y, from a review's screen. The series is 1 for the larger count
#   said    the words beside row y. The series is their tone
#   margin  from low to high, within which a ratio is the same

do for [p = 1:panels] {
    least = 1; most = 1
    do for [i = First[p] + 1:Last[p]] {
        # An interval from two rounds can be vast, and must not squeeze the others.
        if (Role[i] eq "ratio") {
            least = smaller(least, larger(smaller(X[i], Low[i]), X[i] / 2))
            most = larger(most, smaller(larger(X[i], High[i]), X[i] * 2))
        }
        if (Role[i] eq "screened") { least = smaller(least, X[i]); most = larger(most, X[i]) }
        if (Role[i] eq "margin") { least = smaller(least, larger(Low[i], 0.5)); most = larger(most, High[i]) }
    }
    pad = larger(log(most / least), 1e-4) * 0.04
    from = log(least) - pad; to = log(most) + pad
    at(v) = across(left + PLOT * (larger(from, smaller(to, log(larger(v, 1e-12)))) - from) / (to - from))
    upper = down(Top[p]); lower = down(Top[p] + Rows[p] * ROW)

    wide = most / least > 4
    step = round_up((most - least) / 7)
    do for [k = (wide ? -18 : -40):(wide ? 18 : 40)] {
        e = floor(k / 3.0)
        tick = wide ? Steps[k - 3 * e + 1] * 10.0 ** e : 1 + k * step
        if (tick > 0 && log(tick) >= from && log(tick) <= to && (most / least < 500 || k % 3 == 0)) {
            set arrow from screen at(tick), upper to screen at(tick), lower nohead \
                linecolor rgb (k == 0 ? INK : PALE)
            set label sprintf("%g", tick) at screen at(tick), down(Top[p] + Rows[p] * ROW + 11) \
                center font SMALL textcolor rgb GREY
        }
    }
    do for [i = First[p] + 1:Last[p]] {
        y = down(Top[p] + (Y[i] - 0.5) * ROW)
        if (Role[i] eq "margin") {
            set object rectangle from screen at(Low[i]), lower to screen at(High[i]), upper behind \
                fillcolor rgb 0xF1F1F1 fillstyle solid noborder
        }
        if (Role[i] eq "screened") {
            set label "" at screen at(X[i]), y point pointtype (Series[i] ? 8 : 6) pointsize 0.7 linecolor rgb GREY front
        }
        if (Role[i] eq "said") {
            set label Words[i] at screen across(left + PLOT + 12), y font SMALL textcolor rgb Tones[Series[i] + 1]
        }
        if (Role[i] eq "ratio") {
            tone = Tones[Series[i] + 1]
            if (known(Low[i])) {
                # An arrowhead marks an end that lies beyond the axis.
                do for [side = 0:1] {
                    end = side ? High[i] : Low[i]
                    if (end > exp(to) || end < exp(from)) {
                        set arrow from screen at(X[i]), y to screen at(end), y head filled \
                            size screen across(7), 25 fixed front linewidth 2 linecolor rgb tone
                    } else {
                        set arrow from screen at(X[i]), y to screen at(end), y nohead front \
                            linewidth 2 linecolor rgb tone
                    }
                }
            }
            set label "" at screen at(X[i]), y point pointtype 7 pointsize 0.7 linecolor rgb tone front
            if (!screened) { set label Words[i] at screen across(left + PLOT + 12), y font SMALL textcolor rgb tone }
        }
    }
}
eval DRAW
