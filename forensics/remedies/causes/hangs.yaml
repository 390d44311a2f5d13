# Hangs and slow runs. An entry with no condition is named by the rule that finds it.

- cause: hang.checkpoint
  title: Ranks time out while a checkpoint is saved
  faults: &hangs [hang_not_entered, hang_in_transfer]
  when: in_checkpoint
  priority: 2
  kind: fix_code
  do: Save sharded or in the background, or raise the timeout of init_process_group above {timeout|its present value} (ddp_timeout in Transformers). With FSDP or ZeRO, every rank must call the save, and not rank 0 alone.
  source: https://github.com/meta-pytorch/torchtune/issues/2093
- cause: hang.evaluation
  title: Ranks time out during an evaluation
  faults: *hangs
  when: in_evaluation
  priority: 2
  kind: fix_code
  do: Split the evaluation over all ranks, with the same number of batches on each. If one rank must do it alone, call the unwrapped model and raise the timeout of init_process_group above {timeout|its present value}.
  source: https://github.com/meta-llama/llama-cookbook/issues/65
- cause: hang.data_preparation
  title: Ranks time out while one prepares the data
  faults: [hang_not_entered, hang_in_transfer, net_setup]
  when: waited_for_data
  priority: 2
  kind: fix_config
  do: Download and preprocess the data in a job of its own, so that training finds it cached. Otherwise raise the timeout of init_process_group above {timeout|its present value} (ddp_timeout in Transformers).
  source: https://github.com/NVIDIA/nccl/issues/708
- cause: hang.first_collective
  title: The first collective never ends
  faults: *hangs
  when: first_collective_on_one_host
  priority: 1
  kind: fix_config
  says: No collective had worked yet, which points to the set-up more than to a failure.
  do: Try NCCL_P2P_DISABLE=1; if that cures it, turn off PCIe ACS or boot with iommu=pt. Otherwise check that each rank sets its own GPU before its first collective, and run nccl-tests on that host.
  command: export NCCL_P2P_DISABLE=1
  source: https://docs.nvidia.com/deeplearning/nccl/user-guide/docs/troubleshooting.html
- cause: hang.first_collective_between_hosts
  title: The first collective between hosts never ends
  faults: *hangs
  when: first_collective_everywhere
  kind: investigate
  says: No collective had worked yet, which points to the set-up more than to a failure.
  do: Run nccl-tests on the same hosts with NCCL_DEBUG=INFO. If that hangs too, try NCCL_NET=Socket and then NCCL_P2P_DISABLE=1, to tell the fabric's plugin and settings from the links within a host.
  source: https://docs.nvidia.com/deeplearning/nccl/user-guide/docs/troubleshooting.html
- cause: hang.uneven_batches
  title: Ranks have different numbers of batches
  faults: [hang_not_entered, hang_inconsistent]
  when: at_the_last_batch
  kind: fix_code
  says: It hung at the end of a pass over the data, as it does when one rank runs out of batches first.
  do: Give every rank the same number of batches, with DistributedSampler or drop_last=True. For data of uneven length, run the loop inside DDP's model.join().
  source: https://github.com/pytorch/pytorch/blob/main/torch/distributed/algorithms/join.py
- cause: hang.watchdog_blocked
  title: A rank is blocked in CUDA or holds the GIL
  faults: *hangs
  signatures: [torch.watchdog_stuck]
  kind: investigate
  restart: "yes"
  says: Even its watchdog thread was blocked, as it is by a CUDA call that never returns or by a held GIL.
  do: Look for an Xid on {host|its host}, and next time take its stack with py-spy dump --native while it hangs. If the call is only slow, raise TORCH_NCCL_HEARTBEAT_TIMEOUT_SEC.
  source: https://github.com/pytorch/pytorch/blob/main/torch/csrc/distributed/c10d/ProcessGroupNCCL.cpp
- cause: hang.rank_elsewhere
  title: One rank never enters a collective
  faults: [hang_not_entered]
  priority: -4
  kind: fix_code
  otherwise: Find what kept the awaited ranks from the collective, such as I/O on their host or a branch that only they take. Their stacks show which, and py-spy or the probe takes them while the job hangs.
  do: Find what kept rank {rank} from the collective, such as a branch that only it takes, its data loader or I/O. Its stack shows which, and py-spy or the probe takes it while the job hangs.
  source: https://github.com/benfred/py-spy/blob/master/README.md
- cause: hang.under_way
  title: The job hangs now, and its files name no rank
  faults: [hang_not_entered, hang_inconsistent]
  when: hangs_now
  priority: 0
  kind: investigate
  restart: "yes"
  do: While it still hangs, save every rank's stack on each of its hosts, and diagnose those too; they show who is missing. Then cancel the job.
  command: gpu-forensics collect --hung -o collected
  source: https://github.com/benfred/py-spy/blob/master/README.md
- cause: hang.no_culprit
  title: A hang whose files name no rank
  faults: [hang_not_entered, hang_inconsistent]
  when: no_one_named
  priority: -3
  kind: investigate
  restart: "yes"
  do: Run again with the Flight Recorder on, which records the collective and the line where each rank stood. If it hangs, take every rank's stack with py-spy before the timeout (`gpu-forensics collect` does).
  command: export TORCH_FR_BUFFER_SIZE=2000 TORCH_NCCL_TRACE_BUFFER_SIZE=2000 TORCH_NCCL_DUMP_ON_TIMEOUT=1
  source: https://github.com/pytorch/pytorch/blob/main/torch/csrc/distributed/c10d/ProcessGroupNCCL.cpp
- cause: hang.different_collectives
  title: Ranks issue different collectives
  faults: [hang_inconsistent]
  priority: -4
  kind: fix_code
  do: Make every rank issue the same collectives, in the same order and with the same shapes; look for a branch on the rank or on its data. This setting turns the hang into an error at the first that differs.
  command: export TORCH_DISTRIBUTED_DEBUG=DETAIL
  source: https://docs.pytorch.org/docs/stable/distributed.html
- cause: hang.in_transfer
  title: A collective that all ranks entered never ends
  faults: [hang_in_transfer]
  priority: -4
  kind: investigate
  restart: "yes"
  do: Read the hosts' kernel logs for an Xid or a link that went down, and test their links with nccl-tests. If all pass, run again with the Flight Recorder on, to see which call each rank was in.
  source: https://docs.nvidia.com/deeplearning/nccl/user-guide/docs/troubleshooting.html
- cause: hang.stalled_device
  title: A GPU stalls in a collective that its peers finished
  priority: 5
  kind: investigate
  restart: elsewhere
  do: Its GPU has stalled, so look for an Xid on {host|that host} and test the GPU.
  command: {nvidia: dcgmi diag -r 3}
  source: https://docs.nvidia.com/datacenter/dcgm/latest/user-guide/dcgm-diagnostics.html
- cause: hang.stuck_kernel
  title: A GPU is stuck in a kernel before a collective
  priority: 5
  kind: investigate
  restart: elsewhere
  do: Look for an Xid on {host|that host} and test the GPU. If it is sound, a kernel does not end, so run again with this setting, under which the stuck rank's stack shows the call that launched it.
  command: export CUDA_LAUNCH_BLOCKING=1
  source: https://docs.pytorch.org/docs/stable/notes/cuda.html
- cause: hang.dumps_missing
  title: A hang with some ranks' dumps missing
  priority: 5
  kind: investigate
  do: Collect the missing dumps, and diagnose again.
  source: https://github.com/pytorch/pytorch/blob/main/torch/csrc/distributed/c10d/ProcessGroupNCCL.cpp
- cause: hang.one_snapshot
  title: One status report cannot prove a hang
  priority: 5
  kind: investigate
  do: A running job shows such differences too. Take a second report a minute later; it hangs only if the counts have not moved.
  source: https://docs.nvidia.com/deeplearning/nccl/user-guide/docs/troubleshooting/ras.html
- cause: hang.maybe_saving
  title: Ranks wait for one that is saving
  priority: 5
  kind: investigate
  do: The checkpoint may only be slow. Take the stacks again in a few minutes; if they are the same, check its file system.
  source: https://github.com/benfred/py-spy/blob/master/README.md

- cause: slow.all_ranks
  title: All ranks slow down alike
  kind: fix_config
  do: Look at what all ranks share, which is the data, its storage and the phase of training.
  source: https://arxiv.org/abs/2505.05713
- cause: slow.unbalanced_stages
  title: One pipeline stage has more work
  kind: fix_config
  do: Move layers off that stage. All its ranks are equally slow, so no GPU is at fault.
  source: https://arxiv.org/abs/2505.05713
- cause: slow.uneven_batches
  title: Batches differ in their amount of work
  kind: fix_config
  do: Balance sequence lengths across ranks. The slow rank changes from step to step, so no GPU is at fault.
  source: https://arxiv.org/abs/2505.05713
