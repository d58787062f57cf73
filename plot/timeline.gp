# tps over time, for curves.gp.
heading = "Throughput over time"
legend = "Each build's timed slices, end to end, through all of its rounds. Log axis."
y_name = "tps"; x_log = 0; y_log = 1; style = "traces"
