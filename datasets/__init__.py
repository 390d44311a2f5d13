"""Labels and the simulator that writes labelled incidents."""
