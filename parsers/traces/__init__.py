"""What ranks recorded of their collectives: dumps, probe files, reports, stacks and timings."""
