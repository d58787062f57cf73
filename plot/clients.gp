# tps against clients, for curves.gp. tps starts at 0, which shows best where it levels off.
heading = "Throughput against clients"
legend = "Bands and bars are 95% intervals."
y_name = "tps"; x_log = 1; y_log = 0; style = "bands"
