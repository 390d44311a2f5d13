# Running out of GPU memory, told apart by the message's numbers, the traceback and the phase.

- cause: cuda.oom.shared_by_ranks
  title: Several ranks use one GPU
  faults: [gpu_oom]
  when: ranks_share_a_gpu
  priority: 9
  kind: fix_config
  says: Other processes hold {foreign} or more of {device|its GPU}, and they look like ranks of this job.
  do: Give each rank its own GPU, by calling torch.cuda.set_device(local_rank) before any CUDA call. Load checkpoints with map_location="cpu", or every rank puts its copy on the GPU that saved them.
  source: https://docs.pytorch.org/docs/stable/notes/cuda.html
- cause: cuda.oom.other_process
  title: Another process fills the GPU
  faults: [gpu_oom]
  when: another_process_holds_memory
  priority: 8
  kind: fix_config
  on_one_host: true
  says: It asked for {requested}, while {process|something other than its own tensors} held {foreign} of the GPU's {capacity}.
  do: Find {process|the other process} on {host|that host}, and end it if it is yours, or move to a free GPU. If it is part of this job, such as a second rank or an inference engine, give it a GPU of its own or lower the batch size to leave it room.
  command: {nvidia: "nvidia-smi --query-compute-apps=gpu_bus_id,pid,name,used_memory --format=csv", amd: amd-smi process}
  restart: elsewhere
  source: https://docs.pytorch.org/docs/stable/notes/cuda.html
  examples:
    - "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 1.20 GiB. GPU 2 has a total capacity of 79.11 GiB of which 0.51 GiB is free. Process 88412 has 61.00 GiB memory in use. Including non-PyTorch memory, this process has 17.58 GiB memory in use. Of the allocated memory 16.40 GiB is allocated by PyTorch, and 310.00 MiB is reserved by PyTorch but unallocated."
    - "RuntimeError: CUDA out of memory. Tried to allocate 500.00 MiB (GPU 0; 31.75 GiB total capacity; 2.10 GiB already allocated; 120.50 MiB free; 2.30 GiB reserved in total by PyTorch)"
- cause: cuda.oom.huge_request
  title: One tensor needs most of the GPU
  faults: [gpu_oom]
  when: request_is_huge
  priority: 7
  kind: fix_code
  says: One tensor needed {requested}, on a GPU of {capacity}.
  do: Print the shapes at {where|the failing line}, since an unintended broadcast or an untruncated input is common. If the size is meant, lower the batch size or sequence length, or compute it in chunks, as flash attention and a chunked loss do.
  source: https://docs.pytorch.org/docs/stable/notes/cuda.html
  examples:
    - "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 256.00 GiB. GPU 0 has a total capacity of 79.11 GiB of which 70.00 GiB is free."
- cause: cuda.oom.growth
  title: GPU memory grows from step to step
  faults: [gpu_oom]
  when: memory_grew
  priority: 6
  kind: fix_code
  says: The memory in its progress lines rose steadily, from {before} to {after}.
  do: Find what each step keeps, such as a loss or an output stored without .detach() or .item(); torch.cuda.memory._record_memory_history() shows it. A smaller batch size only puts the failure off.
  source: https://docs.pytorch.org/docs/stable/notes/cuda.html
- cause: cuda.oom.fragmented
  title: GPU memory is fragmented
  faults: [gpu_oom]
  when: memory_is_fragmented
  priority: 5
  kind: fix_config
  says: "{unused} was reserved but unused, more than the {requested} that it asked for."
  do: Turn on expandable segments (expandable_segments:True in PYTORCH_CUDA_ALLOC_CONF), so that the allocator can join its free blocks. If they are on already or it still fails, lower the micro-batch size or sequence length.
  command:
    nvidia: export PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True
    amd: export PYTORCH_HIP_ALLOC_CONF=expandable_segments:True
  source: https://docs.pytorch.org/docs/stable/notes/cuda.html
  examples:
    - "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 0 has a total capacity of 79.11 GiB of which 1.10 GiB is free. Including non-PyTorch memory, this process has 78.00 GiB memory in use. Of the allocated memory 58.00 GiB is allocated by PyTorch, and 19.20 GiB is reserved by PyTorch but unallocated."
- cause: cuda.oom.already_full
  title: The GPU is full before the job uses it
  faults: [gpu_oom]
  error: '(?:CUDA|HIP) error: out of memory|cudaErrorMemoryAllocation|CUDA_ERROR_OUT_OF_MEMORY'
  when: before_any_step
  priority: 3
  kind: fix_config
  says: The driver itself refused the memory, which usually means that the GPU was already full.
  do: Look for another process on that GPU, and end it if it is yours, or pick a free one with CUDA_VISIBLE_DEVICES. If they are this job's ranks, give each its own GPU by its local rank; if there is none, lower the batch size.
  command: {nvidia: nvidia-smi, amd: amd-smi process}
  source: https://docs.pytorch.org/docs/stable/notes/cuda.html
  examples: ["RuntimeError: CUDA error: out of memory"]
- cause: cuda.oom.loading_model
  title: The model does not fit on the GPU
  faults: [gpu_oom]
  frames: 'nn/modules/module\.py", line \d+, in _apply$|, in (?:from_pretrained|_load_state_dict_into_meta_model|caching_allocator_warmup|reset_parameters)$'
  priority: 2
  kind: fix_code
  says: It was putting a model's weights on the GPU.
  do: Load the model in bf16 or quantised, or shard it over more GPUs with FSDP or ZeRO-3. A smaller batch size does not help here; a smaller model or a larger GPU does.
  source: https://github.com/huggingface/transformers/blob/main/docs/source/en/perf_train_gpu_one.md
  examples:
    - |
      Traceback (most recent call last):
        File "train.py", line 20, in <module>
          model.to(device)
        File "/env/lib/python3.11/site-packages/torch/nn/modules/module.py", line 930, in _apply
          param_applied = fn(param)
      torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 448.00 MiB.
- cause: cuda.oom.loading_checkpoint
  title: A checkpoint is loaded straight onto the GPU
  faults: [gpu_oom]
  frames: 'torch/serialization\.py.*, in (?:load|default_restore_location|restore_location)$'
  priority: 2
  kind: fix_code
  says: torch.load was putting the checkpoint's tensors straight on the GPU.
  do: Pass map_location="cpu" to torch.load at {where|that line}, and delete the loaded dictionary after load_state_dict.
  source: https://github.com/pytorch/pytorch/blob/main/torch/serialization.py
  examples:
    - |
      Traceback (most recent call last):
        File "train.py", line 31, in <module>
          state = torch.load(path)
        File "/env/lib/python3.11/site-packages/torch/serialization.py", line 1462, in load
          return _load(
      torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 448.00 MiB.
- cause: cuda.oom.optimizer
  title: The optimizer's state does not fit
  faults: [gpu_oom]
  frames: 'torch/optim/\w+\.py.*, in (?:_init_group|_multi_tensor_\w+|_single_tensor_\w+)$|, in (?:initialize_optimizer_states|_setup_for_real_optimizer|_configure_zero_optimizer)$'
  priority: 2
  kind: fix_code
  says: It failed in the optimizer, whose state grows with the model and not with the batch.
  do: Shard the optimizer over more GPUs with ZeRO or FSDP, offload it, or use an 8-bit one; foreach=False lowers its peak. Training fewer parameters, as LoRA does, helps more than a smaller batch size.
  source: https://github.com/huggingface/transformers/blob/main/docs/source/en/perf_train_gpu_one.md
  examples:
    - |
      Traceback (most recent call last):
        File "train.py", line 44, in <module>
          optimizer.step()
        File "/env/lib/python3.11/site-packages/torch/optim/adam.py", line 175, in _init_group
          state["exp_avg"] = torch.zeros_like(
      torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 448.00 MiB.
- cause: cuda.oom.evaluation
  title: GPU memory runs out in an evaluation
  faults: [gpu_oom]
  when: in_evaluation
  priority: 1
  kind: fix_code
  do: Lower the evaluation's batch size, and run it under torch.no_grad(). Move the outputs that it gathers to the CPU as it goes (eval_accumulation_steps in Transformers).
  source: https://github.com/huggingface/transformers/blob/main/src/transformers/training_args.py
- cause: cuda.oom.checkpoint
  title: GPU memory runs out while saving
  faults: [gpu_oom]
  when: in_checkpoint
  priority: 1
  kind: fix_code
  do: Save a sharded checkpoint, or gather the full state with CPU offload and on rank 0 only. Otherwise lower the batch size to leave room for the save.
  source: https://github.com/pytorch/pytorch/blob/main/torch/distributed/checkpoint/state_dict.py
- cause: cuda.oom.late
  title: GPU memory runs out after many good steps
  faults: [gpu_oom]
  when: after_many_steps
  kind: fix_code
  says: Many earlier steps fitted, so either this batch was larger or memory builds up.
  do: Cap the sequence length or input size, or lower the batch size, so that the largest batch fits. If batches are all alike, look for tensors that are kept between steps without .detach().
  source: https://docs.pytorch.org/docs/stable/notes/cuda.html
- cause: cuda.oom.nccl
  title: NCCL finds no GPU memory for its buffers
  faults: [gpu_oom]
  error: "NCCL WARN.{0,200}out of memory|Failed to CUDA calloc|Cuda failure (?:2 )?'out of memory'"
  priority: 4
  kind: fix_config
  says: NCCL allocates outside PyTorch's cache, and often only at a group's first use.
  do: Leave a few GiB free, by lowering the batch size or calling torch.cuda.empty_cache() before that collective. Check that each rank has a GPU to itself.
  source: https://docs.nvidia.com/deeplearning/nccl/user-guide/docs/troubleshooting.html
  examples: ["n1:41:41 [0] include/alloc.h:123 NCCL WARN Failed to CUDA calloc 10485760 bytes"]
- cause: xla.oom
  title: JAX or TensorFlow runs out of GPU memory
  faults: [gpu_oom]
  error: 'RESOURCE_EXHAUSTED|ResourceExhaustedError|OOM when allocating|GPU_\d+_bfc'
  priority: 4
  kind: fix_code
  do: Lower the batch size, shard the model over more GPUs, or recompute activations (jax.checkpoint in JAX). Give each process its own GPU, since each takes most of one at the start; in JAX, XLA_PYTHON_CLIENT_MEM_FRACTION=0.9 raises that share.
  source: https://github.com/jax-ml/jax/blob/main/docs/gpu_memory_allocation.rst
  examples: ["jaxlib.xla_extension.XlaRuntimeError: RESOURCE_EXHAUSTED: Out of memory while trying to allocate 4294967296 bytes."]
- cause: cuda.oom.too_large
  title: The step needs more memory than the GPU has
  faults: [gpu_oom]
  when: any_allocation
  priority: -4
  kind: fix_code
  says: It held {held} in tensors on a GPU of {capacity}, and asked for {requested} more.
  do: Lower the micro-batch size or sequence length, and make up for it with gradient accumulation. If it is already small, turn on activation checkpointing, or shard the model over more GPUs with FSDP or ZeRO.
  source: https://github.com/huggingface/transformers/blob/main/docs/source/en/perf_train_gpu_one.md
  examples:
    - "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 0 has a total capacity of 79.11 GiB of which 1.10 GiB is free. Process 4100 has 78.00 GiB memory in use. Of the allocated memory 76.90 GiB is allocated by PyTorch, and 200.00 MiB is reserved by PyTorch but unallocated."
- cause: cuda.oom.inference_engine
  title: vLLM cannot take its memory back after training
  faults: [gpu_oom]
  error: 'out of memory at \S*cumem_allocator'
  priority: 5
  kind: fix_config
  says: vLLM was waking up on a GPU that it shares, and the memory that it had given up was taken.
  do: Lower vLLM's gpu_memory_utilization, or free the GPU before it wakes by offloading the trainer's parameters and optimizer.
  source: https://github.com/TideDra/lmm-r1/issues/43
  examples: ["RuntimeError: CUDA Error: out of memory at /workspace/csrc/cumem_allocator.cpp:62"]
