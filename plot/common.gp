# What every picture shares. It reads plot-data/NAME.csv into arrays, and is run first:
#
#   gnuplot -e "name = 'heatmap'; format = 'svg'" common.gp heatmap.gp
#   gnuplot -e "name = 'clients'; format = 'png'" common.gp clients.gp curves.gp
#
# A row of the CSV is role,panel,series,x,y,low,high,text. The role "panel" starts a panel, with
# its title in `text` and the title's line count in `y`. Each program tells its own roles.
#
# Users' names are in `text`. They must only ever be the value of a label: never evaluate them, and
# never use them as a format, as a tic's label is.

set encoding utf8
set datafile separator ","
data = "plot-data/" . name . ".csv"

stats data skip 1 using 2 nooutput
marks = int(STATS_records)
panels = int(STATS_max)

array Role[marks]; array Series[marks]; array Words[marks]
array X[marks]; array Y[marks]; array Low[marks]; array High[marks]
array First[panels]; array Last[panels]
number(c) = strcol(c) eq "" ? NaN : column(c)
keep(i, p) = (Role[i] = strcol(1), Series[i] = int(column(3)), Words[i] = strcol(8), \
    X[i] = number(4), Y[i] = number(5), Low[i] = number(6), High[i] = number(7), \
    Role[i] eq "panel" ? (First[p] = i) : 0, p > 0 ? (Last[p] = i) : 0)
stats data skip 1 using (keep(int($0) + 1, int($2))) nooutput
unset datafile

known(v) = v == v
larger(a, b) = !known(a) || b > a ? b : a
smaller(a, b) = !known(a) || b < a ? b : a

title_lines = 1
do for [p = 1:panels] { title_lines = larger(title_lines, Y[First[p]]) }

# A colour has one meaning. Blue is better and vermilion is worse, so no build has either. Each build
# also has a shape of its own, for readers who cannot tell the colours apart.
array Colours[7] = [0x222222, 0x009E73, 0xAA3377, 0x999933, 0x6F4FB0, 0x44AAAA, 0xCC99BB]
array Shapes[7] = [5, 7, 9, 13, 11, 4, 6]
colour(s) = Colours[(s - 1) % 7 + 1]
shape(s) = Shapes[(s - 1) % 7 + 1]
BLUE = 0x0072B2; VERMILION = 0xD55E00; INK = 0x1A1A1A; GREY = 0x666666; PALE = 0xE4E4E4
# By a table's tone, from 0: plain, good, bad, muted. Vermilion is darkened to read as text.
array Tones[4] = [INK, BLUE, 0xB84F00, GREY]
# A colour mixed with white: all white at strength 0.
channel(c, shift, strength) = int(255 - strength * (255 - ((c >> shift) & 255))) << shift
tint(c, strength) = channel(c, 16, strength) + channel(c, 8, strength) + channel(c, 0, strength)

# Pictures are laid out in pixels from the top left. SVG sizes fonts in pixels, and PNG in points.
font_of(pixels, style) = sprintf("sans-serif%s,%.2f", style, pixels * (format eq "svg" ? 1 : 0.75))
PLAIN = font_of(12, ""); SMALL = font_of(11, ""); BOLD = font_of(12, " Bold")
HEADING = font_of(16, " Bold")
LETTER = 7.7; LINE = 17
across(pixels) = 1.0 * pixels / width
down(pixels) = 1 - 1.0 * pixels / height

terminal = format eq "svg" ? "svg" : strstrt(GPVAL_TERMINALS, "pngcairo") ? "pngcairo" : "png"
# Run by `eval`, once a program has set width and height.
OPEN = 'set terminal ' . terminal . ' size int(width), int(height) noenhanced font PLAIN ' . \
    'background "white"; set output name . "." . format'
HEAD = 'set label heading at screen across(16), down(20) font HEADING textcolor rgb INK; ' . \
    'set label legend at screen across(16), down(42) font SMALL textcolor rgb GREY'
decade(v) = 10.0 ** floor(log10(v))
round_down(v) = decade(v) * (v >= 5 * decade(v) ? 5 : v >= 2 * decade(v) ? 2 : 1)
round_up(v) = decade(v) * (v > 5 * decade(v) ? 10 : v > 2 * decade(v) ? 5 : 2)
short(v) = v >= 1e6 ? sprintf("%gM", v / 1e6) : v >= 1e4 ? sprintf("%gk", v / 1e3) : sprintf("%g", v)
array Steps[3] = [1, 2, 5]

# For a picture that is all labels and shapes.
DRAW = 'unset border; unset tics; unset key; plot [0:1] [0:1] -1 notitle; unset output'
