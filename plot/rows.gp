# Lays out panels of named rows, one panel under another, for ratios.gp and cause.gp. The role "row"
# is the name of row y, and the PLOT pixels from `left` are for the next program's marks.

heading = name[1:5] eq "cause" ? "The functions behind each change" : "Each ratio with its interval"
legend = name[1:5] eq "cause" ? "Each function's own code, after its caller. Orange costs more, and blue less." : \
    "Lines are 95% intervals, on a log axis. Blue is faster and orange slower. The grey band is the margin."
ROW = 20; PLOT = 430
screened = 0
do for [i = 1:marks] { screened = screened || Role[i] eq "screened" }
if (screened) {
    heading = "Every probe, the worst first"; ROW = 14
    legend = "Screened at few partitions (circle) and many (triangle). Confirmed (dot, 95% interval): blue is better, orange worse."
}
letters = 0
do for [i = 1:marks] { if (Role[i] eq "row") { letters = larger(letters, strlen(Words[i])) } }
left = 24 + 6.6 * letters
width = larger(760, left + PLOT + 150)

array Top[panels]; array Rows[panels]
height = 60
do for [p = 1:panels] {
    Rows[p] = 0
    do for [i = First[p] + 1:Last[p]] { Rows[p] = Rows[p] + (Role[i] eq "row") }
    Top[p] = height + Y[First[p]] * LINE + 12
    height = Top[p] + Rows[p] * ROW + 36
}
eval OPEN
eval HEAD

do for [p = 1:panels] {
    set label Words[First[p]] at screen across(16), down(Top[p] - Y[First[p]] * LINE) \
        font BOLD textcolor rgb INK
    do for [i = First[p] + 1:Last[p]] {
        if (Role[i] eq "row") {
            set label Words[i] at screen across(left - 8), down(Top[p] + (Y[i] - 0.5) * ROW) \
                right font SMALL textcolor rgb INK
        }
    }
}
