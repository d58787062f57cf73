# tps against partitions, for curves.gp. Both axes are logarithmic, and 0 stands at the left.
heading = "Throughput against partitions"
legend = "Log axes. 0 is a plain table. Bands are each curve's own 95% interval; a ratio's is narrower."
y_name = "tps"; x_log = 1; y_log = 1; style = "bands"
