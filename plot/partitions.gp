# tps against partitions, for curves.gp. Both axes are logarithmic, and 0 stands at the left.
heading = "Throughput against partitions"
legend = "Log axes. 0 is a plain table. Bands and bars are 95% intervals."
y_name = "tps"; x_log = 1; y_log = 1; style = "bands"
