# Latency percentiles, for curves.gp: y is the median, low is p95 and high is p99.
heading = "Latency percentiles"
legend = "Lines join the medians. Above each, a thick bar ends at p95 and a thin one at p99."
y_name = "ms"; x_log = 1; y_log = 1; style = "tails"
