"""What is read at intervals: the GPU, the network ports and the stack."""
