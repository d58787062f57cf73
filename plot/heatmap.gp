# The ratio over partitions and clients. Roles:
#
#   column  the partition count at x         row  the client count at y
#   tile    `text` at x, y, with the gain in `low`, which is 1 for no change. Without one it is grey
#   metric  what the ratios are of

legend = "Blue is faster and orange slower, deeper for a larger change. Grey has no ratio."
TILE_HEIGHT = 40

most_x = 1; most_y = 1; widest = log(2); tile_width = 80
do for [i = 1:marks] {
    if (Role[i] eq "metric") { heading = "Ratio of " . Words[i] }
    if (Role[i] eq "tile") {
        most_x = larger(most_x, X[i]); most_y = larger(most_y, Y[i])
        if (Low[i] > 0) { widest = larger(widest, abs(log(Low[i]))) }
        if (strstrt(Words[i], "out-of-memory")) { tile_width = 94 }
    }
}
panel_width = larger(360, 76 + most_x * tile_width)
panel_height = title_lines * LINE + most_y * TILE_HEIGHT + 66
columns = smaller(panels, larger(1, int(1080 / panel_width)))
columns = columns == 3 && (panels == 4 || panels == 6) ? 2 : columns
width = larger(540, columns * panel_width)
height = 60 + ((panels + columns - 1) / columns) * panel_height
eval OPEN
eval HEAD

# The root keeps a change of some percent visible beside one of a hundred times.
strength(ratio) = 0.65 * sqrt(smaller(1, abs(log(larger(ratio, 1e-9))) / widest))
fill(ratio) = !known(ratio) ? PALE : tint(ratio > 1 ? BLUE : VERMILION, strength(ratio))

do for [p = 1:panels] {
    left = ((p - 1) % columns) * panel_width + 62
    upper = 60 + ((p - 1) / columns) * panel_height
    base = upper + title_lines * LINE + 10 + most_y * TILE_HEIGHT
    set label Words[First[p]] at screen across(left - 46), down(upper + 12) \
        font BOLD textcolor rgb INK
    set label "partitions" at screen across(left + most_x * tile_width / 2), down(base + 29) \
        center font SMALL textcolor rgb GREY
    set label "clients" at screen across(left - 42), down(base - most_y * TILE_HEIGHT / 2) \
        center rotate font SMALL textcolor rgb GREY
    do for [i = First[p] + 1:Last[p]] {
        x = left + (X[i] - 0.5) * tile_width; y = base - (Y[i] - 0.5) * TILE_HEIGHT
        if (Role[i] eq "column") {
            set label Words[i] at screen across(x), down(base + 11) center font SMALL
        }
        if (Role[i] eq "row") {
            set label Words[i] at screen across(left - 5), down(y) right font SMALL
        }
        if (Role[i] eq "tile") {
            set object rectangle center screen across(x), down(y) \
                size screen across(tile_width - 2), (TILE_HEIGHT - 2.0) / height \
                fillcolor rgb fill(Low[i]) fillstyle solid border rgb PALE
            set label Words[i] at screen across(x), down(y - (strstrt(Words[i], "\n") ? 8 : 0)) \
                center font SMALL textcolor rgb INK front
        }
    }
}
eval DRAW
