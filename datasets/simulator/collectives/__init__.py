"""Flight Recorder dumps, NCCL RAS reports and py-spy stacks: where each rank stood."""
