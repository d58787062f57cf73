# The tps tables as a picture, one under another. Roles:
#
#   entry   `text` in row y. Its column ends x letters from the left, or starts there when x is 0.
#           The series is its tone: plain, good, bad or muted
#   note    a line of small print in row y

heading = "The figures and their ratios"
legend = "Each ratio has its 95% interval and its verdict."
ROW = 22; STRETCH = 8.6

array Top[panels]; array Letters[panels]; array Rows[panels]
height = 60; width = 420
do for [p = 1:panels] {
    Letters[p] = 0; lines = 0
    width = larger(width, 40 + STRETCH * smaller(72, strlen(Words[First[p]])))
    do for [i = First[p] + 1:Last[p]] {
        Letters[p] = larger(Letters[p], X[i]); lines = larger(lines, Y[i])
        if (Role[i] eq "entry") { Rows[p] = Y[i] } else { width = larger(width, 540) }
    }
    width = larger(width, 48 + STRETCH * Letters[p])
    Top[p] = height + Y[First[p]] * LINE + 10
    height = Top[p] + Rows[p] * ROW + (lines - Rows[p]) * LINE + 22
}
eval OPEN
eval HEAD

do for [p = 1:panels] {
    right = 32 + STRETCH * Letters[p]
    set label Words[First[p]] at screen across(16), down(Top[p] - Y[First[p]] * LINE + 2) \
        font BOLD textcolor rgb INK
    do for [r = 1:int(Rows[p]):2] {
        set object rectangle from screen across(16), down(Top[p] + (r - 1) * ROW) \
            to screen across(right), down(Top[p] + r * ROW) \
            fillcolor rgb (r == 1 ? PALE : 0xF4F4F4) fillstyle solid noborder
    }
    do for [i = First[p] + 1:Last[p]] {
        x = across(24 + STRETCH * X[i]); y = down(Top[p] + (Y[i] - 0.5) * ROW)
        face = Y[i] == 1 || Series[i] == 1 || Series[i] == 2 ? BOLD : PLAIN
        if (Role[i] eq "note") {
            set label Words[i] at screen x, down(Top[p] + Rows[p] * ROW + (Y[i] - Rows[p]) * LINE - 3) \
                font SMALL textcolor rgb GREY
        } else {
            if (X[i] == 0) {
                set label Words[i] at screen x, y left font face textcolor rgb INK
            } else {
                set label Words[i] at screen x, y right font face textcolor rgb Tones[Series[i] + 1]
            }
        }
    }
}
eval DRAW
