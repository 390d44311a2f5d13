"""Times on the GPU. Under NCCL a call only queues work, so the times of calls say little."""
