# Each statement's share of the time, as stacked bars. Roles:
#
#   key  a statement's name, by series       bar      its share in row y, from low to high
#   row  the name of row y                   failure  a status in place of row y's bar

heading = "Each statement's share of the time"
legend = "In the order of the script, from left to right."
ROW = 22; BAR = 560; KEY = 112; KEYS_IN_LINE = 5

letters = 0
do for [i = 1:marks] { if (Role[i] eq "row") { letters = larger(letters, strlen(Words[i])) } }
left = 24 + LETTER * letters
width = left + BAR + 24

array Top[panels]; array Bars[panels]
height = 60
do for [p = 1:panels] {
    keys = 0; bars = 0
    do for [i = First[p] + 1:Last[p]] {
        keys = keys + (Role[i] eq "key"); bars = bars + (Role[i] eq "row")
    }
    Top[p] = height
    Bars[p] = height + (Y[First[p]] + (keys + KEYS_IN_LINE - 1) / KEYS_IN_LINE) * LINE + 16
    height = Bars[p] + bars * ROW + 20
}
eval OPEN
eval HEAD

# Greys, since the colours stand for builds and verdicts.
fill(s) = tint(0x000000, 0.1 + 0.12 * ((s - 1) % 4))
do for [p = 1:panels] {
    set label Words[First[p]] at screen across(16), down(Top[p] + 12) font BOLD textcolor rgb INK
    do for [i = First[p] + 1:Last[p]] {
        y = Bars[p] + (Y[i] - 0.5) * ROW
        if (Role[i] eq "key") {
            x = left + ((Series[i] - 1) % KEYS_IN_LINE) * KEY
            y = Top[p] + (Y[First[p]] + (Series[i] - 1) / KEYS_IN_LINE) * LINE + 16
            set object rectangle from screen across(x), down(y - 6) \
                to screen across(x + 12), down(y + 6) \
                fillcolor rgb fill(Series[i]) fillstyle solid noborder
            set label Words[i] at screen across(x + 17), down(y) font SMALL
        }
        if (Role[i] eq "row") { set label Words[i] at screen across(left - 8), down(y) right }
        if (Role[i] eq "failure") {
            set label Words[i] at screen across(left + 4), down(y) font BOLD \
                textcolor rgb Tones[Words[i] eq "skipped" ? 4 : 3]
        }
        if (Role[i] eq "bar") {
            from = left + BAR * Low[i]; to = left + BAR * High[i]
            set object rectangle from screen across(from), down(y - 9) \
                to screen across(to), down(y + 9) \
                fillcolor rgb fill(Series[i]) fillstyle solid border rgb "white"
            said = to - from > 56 ? sprintf("%d: %s", Series[i], Words[i]) : sprintf("%d", Series[i])
            if (to - from > 14) {
                set label said at screen across((from + to) / 2), down(y) center font SMALL front
            }
        }
    }
}
eval DRAW
