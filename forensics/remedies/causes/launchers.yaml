# Starting a job: torchrun, MPI, ssh, Slurm, PBS, LSF and containers.

# torchrun
- cause: launch.settings
  title: The job's arguments or settings do not fit its launch
  signatures: [torch.environment]
  priority: -20
  kind: fix_config
  do: Correct the argument or setting that the message names. Sizes that depend on the number of processes must fit the number that the launcher really starts, over all nodes.
  source: https://github.com/pytorch/pytorch/blob/main/torch/distributed/run.py
- cause: launch.local_rank_argument
  title: The script does not accept --local-rank
  error: 'error: unrecognized arguments: (?:.{0,300} )?(?P<option>--local[-_]rank)\b'
  priority: 5
  kind: fix_config
  says: The launcher adds {option} to the script's arguments; torch.distributed.launch spells it with a dash since PyTorch 2.0.
  do: Accept both spellings, with parser.add_argument("--local-rank", "--local_rank", type=int). Or start the script with torchrun, which passes neither, and read LOCAL_RANK from the environment.
  source: https://github.com/pytorch/pytorch/blob/main/torch/distributed/launch.py
  examples: ["finetune.py: error: unrecognized arguments: --local-rank=2"]
- cause: launch.no_rank_variable
  title: The script needs a rank variable that no launcher set
  error: "(?:environment variable |KeyError: ')(?P<variable>RANK|LOCAL_RANK|WORLD_SIZE|LOCAL_WORLD_SIZE)(?: expected, but not set|')"
  priority: 5
  kind: fix_config
  says: torchrun sets {variable} for each process, and plain python, srun and mpirun do not.
  do:
    default: Start the script with torchrun --nproc-per-node=N, even for one GPU. Under another launcher, set RANK, LOCAL_RANK, WORLD_SIZE, MASTER_ADDR and MASTER_PORT in each process.
    slurm: Start the script with srun torchrun, one task per node. Or, inside each task, set RANK, LOCAL_RANK and WORLD_SIZE from SLURM_PROCID, SLURM_LOCALID and SLURM_NTASKS, and export MASTER_ADDR and MASTER_PORT.
  source: https://github.com/pytorch/pytorch/blob/main/torch/distributed/run.py
  examples:
    - "ValueError: Error initializing torch.distributed using env:// rendezvous: environment variable WORLD_SIZE expected, but not set"
    - "KeyError: 'RANK'"
- cause: launch.no_master_variable
  title: MASTER_ADDR or MASTER_PORT is not set
  error: "(?:environment variable |KeyError: ')(?P<variable>MASTER_ADDR|MASTER_PORT)(?: expected, but not set|')"
  priority: 5
  kind: fix_config
  do: Export {variable} before the processes start, with MASTER_ADDR naming the host of rank 0 and MASTER_PORT a free port there. Or start the script with torchrun, which sets both.
  command:
    slurm: export MASTER_ADDR=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | head -n 1) MASTER_PORT=$((20000 + SLURM_JOB_ID % 10000))
  source: https://github.com/pytorch/pytorch/blob/main/torch/distributed/rendezvous.py
  examples: ["ValueError: Error initializing torch.distributed using env:// rendezvous: environment variable MASTER_ADDR expected, but not set"]
- cause: launch.process_count
  title: torchrun's number of processes is not a number
  error: 'Unsupported nproc_per_node value:|nnodes=.{0,60} is not in "MIN:MAX" format'
  kind: fix_config
  says: This usually comes from a shell variable that is empty or holds more than a number.
  do: Give --nproc-per-node a whole number, or gpu for one process on each visible GPU. Give --nnodes a whole number or MIN:MAX.
  source: https://github.com/pytorch/pytorch/blob/main/torch/distributed/run.py
  examples: ["ValueError: Unsupported nproc_per_node value: a100:4"]
- cause: launch.backend_not_built
  title: PyTorch was built without the chosen backend
  error: "Distributed package doesn't have (?P<backend>\\w{1,10}) built.in"
  priority: 3
  kind: fix_config
  do: Install a PyTorch build that has {backend}; NCCL is only in the CUDA and ROCm builds for Linux, and MPI only in builds from source. On a CPU, Windows or macOS, use the gloo backend.
  command: python -c 'import torch; print(torch.__version__, torch.distributed.is_nccl_available())'
  source: https://github.com/pytorch/pytorch/blob/main/torch/distributed/distributed_c10d.py
  examples: ["RuntimeError: Distributed package doesn't have NCCL built in"]

# MPI and ssh
- cause: mpi.too_few_slots
  title: mpirun was asked for more processes than it has slots
  signatures: [mpi.slots]
  kind: fix_config
  do:
    default: Give each host a slot for every process, as in -H node1:8,node2:8 or slots=8 in the hostfile, or lower -np. Under a scheduler, ask for that many tasks.
    slurm: Ask for one task for every MPI process (--ntasks-per-node), since mpirun takes its slots from the allocation, or lower -np.
  source: https://github.com/open-mpi/ompi/blob/main/docs/launching-apps/scheduling.rst
- cause: mpi.cannot_start
  title: MPI does not start
  signatures: [mpi.init_failed]
  kind: fix_config
  do:
    default: Check the program's path, and that the MPI library that it loads is the one that the launcher belongs to, on every node. An mpi4py from pip or conda often brings or expects another.
    slurm: Give srun the interface that this MPI was built for, usually --mpi=pmix, or start it with that MPI's own mpirun. Check on every node that the program, or its mpi4py, loads that MPI and no other.
  command:
    slurm: srun --mpi=list
  source: https://github.com/open-mpi/ompi/blob/main/docs/launching-apps/slurm.rst
- cause: mpi.no_program
  title: mpirun cannot find or run the program
  signatures: [mpi.init_failed]
  error: 'unable to (?:launch the specified application|find the specified executable)'
  kind: fix_config
  do: Give the program's full path, and check that it and the working directory exist on every node. Remote ranks do not inherit an activated environment, so pass -x PATH -x LD_LIBRARY_PATH.
  source: https://github.com/open-mpi/ompi/blob/main/docs/launching-apps/troubleshooting.rst
  examples: ["mpirun was unable to find the specified executable file, and therefore"]
- cause: mpi.run_as_root
  title: mpirun refuses to run as root
  signatures: [mpi.init_failed]
  error: 'attempt to run as root'
  kind: fix_config
  do: Run the job as an ordinary user. In a container that has only root, pass --allow-run-as-root to mpirun.
  source: https://github.com/open-mpi/ompi/blob/main/docs/man-openmpi/man1/mpirun.1.rst
  examples: ["mpirun has detected an attempt to run as root."]
- cause: mpi.no_transport
  title: MPI processes have no transport between them
  signatures: [mpi.unreachable]
  kind: fix_config
  do: Give Open MPI a transport between the nodes, such as `--mca btl self,vader,tcp` or `--mca pml ucx`. With TCP, name the interface that joins them in `--mca btl_tcp_if_include`.
  source: https://github.com/NVIDIA/nccl/blob/master/docs/userguide/source/troubleshooting/runtime_and_mpi_issues.rst
- cause: ssh.unreachable
  title: The launcher cannot reach a host by ssh
  signatures: [ssh.unreachable]
  error: '\A(?:.{0,200}?ssh: (?:connect to host|Could not resolve hostname) (?P<target>[\w.-]{1,100}))?'
  kind: fix_config
  do:
    default: Check that {target|the host} is spelled right in the hostfile, is up, and runs sshd on the port that the launcher uses. In a container, sshd has to be started inside it.
    slurm: Start the ranks with srun, which needs no ssh. Otherwise build the hostfile from `scontrol show hostnames`, and check that {target|the host} is up and accepts ssh.
    kubernetes: Make the launcher wait until {target|each worker} resolves and its sshd answers, since a pod's name appears in DNS only once the pod is up.
  command: ssh -o BatchMode=yes {target} true
  source: https://github.com/open-mpi/ompi/blob/main/docs/launching-apps/ssh.rst
  examples: ["ssh: connect to host gpu-07 port 22: Connection refused"]

# Slurm
- cause: slurm.not_started
  title: Slurm does not start the job or step
  signatures: [slurm.not_started]
  priority: -5
  kind: fix_config
  do: Compare the options of srun and sbatch with what the job and its partition allow; the end of the message gives Slurm's reason. `sbatch --test-only` tries a request without running it.
  source: https://github.com/SchedMD/slurm/blob/master/src/common/slurm_errno.c
- cause: slurm.step_too_large
  title: A step asks for more than its job was given
  signatures: [slurm.not_started]
  error: 'Unable to create step.{0,60}(?:More processors requested|Memory required by task|Requested node configuration|Node count specification)'
  kind: fix_config
  do: 'Make srun''s nodes, tasks, CPUs per task, memory and GPUs fit within the #SBATCH request, or raise the request. If the job was submitted from inside another, unset the SLURM_ variables that it inherited.'
  command: scontrol show job {job_id}
  source: https://github.com/SchedMD/slurm/blob/master/src/common/slurm_errno.c
  examples: ["srun: error: Unable to create step for job 81234: Memory required by task is not available"]
- cause: slurm.gpu_request
  title: Slurm does not accept the request for GPUs
  signatures: [slurm.not_started]
  error: 'Invalid generic resource \(gres\) specification'
  kind: fix_config
  do: Ask for GPUs in one way only (--gres, --gpus-per-node or --gpus-per-task), with a type and number that the partition has. A step may not ask for more than its job was given.
  command: sinfo -o '%P %G'
  source: https://github.com/SchedMD/slurm/blob/master/src/common/slurm_errno.c
  examples: ["srun: error: Unable to create step for job 81234: Invalid generic resource (gres) specification"]
- cause: slurm.no_such_nodes
  title: No node of the partition fits the request
  signatures: [slurm.not_started]
  error: '(?:allocate resources|submission failed): (?:Requested node configuration|Invalid (?:partition|feature)|Node count specification|More processors requested|Requested time limit)'
  kind: fix_config
  do: Name a partition that exists, and keep the CPUs, memory, GPUs, features and time within what it offers. Slurm can give a job somewhat less memory than a node has installed.
  command: sinfo -o '%P %D %c %m %G %f %l'
  source: https://github.com/SchedMD/slurm/blob/master/src/common/slurm_errno.c
  examples: ["sbatch: error: Batch job submission failed: Requested node configuration is not available"]
- cause: slurm.account
  title: The account or QOS does not allow the job
  signatures: [slurm.not_started]
  error: 'Invalid account or account/partition|Invalid qos specification|Job violates accounting/QOS policy'
  kind: fix_config
  do: Pass an --account and --qos that you may use on this partition, and keep within their limits on size, time and number of jobs.
  command: sacctmgr show associations user=$USER format=account,partition,qos%40
  source: https://github.com/SchedMD/slurm/blob/master/src/common/slurm_errno.c
  examples: ["sbatch: error: Batch job submission failed: Invalid account or account/partition combination specified"]
- cause: slurm.controller_busy
  title: Slurm's controller does not answer
  signatures: [slurm.not_started]
  error: '(?:allocate resources|submission failed|create step for job \d+): Socket timed out|Unable to contact slurm controller'
  kind: investigate
  restart: "yes"
  do: Try again in a few minutes, after checking in squeue that the job did not start after all. If it goes on, tell the cluster's administrators.
  command: scontrol ping
  source: https://github.com/SchedMD/slurm/blob/master/src/common/slurm_errno.c
  examples: ["srun: error: Unable to allocate resources: Unable to contact slurm controller (connect failure)"]
- cause: slurm.cpu_binding
  title: A step's CPU binding lies outside its allocation
  signatures: [slurm.not_started, slurm.task_launch_failed]
  error: 'Unable to satisfy cpu bind request'
  priority: 5
  kind: fix_config
  says: The binding usually comes from a mask meant for whole nodes, or from the job that this one was submitted from.
  do: Unset the SLURM_CPU_BIND variables before srun, or pass --cpu-bind=none. A fixed mask needs whole nodes (--exclusive).
  command: unset SLURM_CPU_BIND SLURM_CPU_BIND_LIST SLURM_CPU_BIND_TYPE
  source: https://github.com/SchedMD/slurm/blob/master/src/plugins/task/affinity/dist_tasks.c
  examples: ["srun: error: Application launch failed: Unable to satisfy cpu bind request"]
- cause: slurm.no_program
  title: Slurm cannot find the program
  signatures: [slurm.no_program]
  error: '\A(?:.{0,200}?execve\(\): (?:bad interpreter\()?(?P<program>[^\s:()]{1,200}))?'
  kind: fix_config
  on_one_host: true
  do: Activate the environment that has {program|the program} before srun, or give its full path. Check that every node, and the container if there is one, has it and may run it.
  source: https://github.com/SchedMD/slurm/blob/master/src/slurmd/slurmstepd/task.c
  examples: ["slurmstepd: error: execve(): accelerate: No such file or directory"]
- cause: slurm.not_executable
  title: The program that srun was given is not executable
  signatures: [slurm.no_program]
  error: 'execve\(\): (?P<program>[^\s:]{1,200}): (?:Permission denied|Exec format error)'
  priority: 5
  kind: fix_config
  do: 'Make {program} executable (chmod +x), with a #! first line if it is a script, or put bash or python before it. A binary must be built for the nodes'' type of CPU.'
  command: ls -l {program}
  source: https://github.com/SchedMD/slurm/blob/master/src/slurmd/slurmstepd/task.c
  examples: ["slurmstepd: error: execve(): /home/ada/llm/launch.sh: Permission denied"]
- cause: slurm.task_launch
  title: A node does not start its tasks
  signatures: [slurm.task_launch_failed]
  kind: investigate
  on_one_host: true
  do: Have slurmd, munge and the clock checked on {host|that node}, and leave it out with --exclude until then.
  command: scontrol show node {host}
  source: https://github.com/SchedMD/slurm/blob/master/src/common/slurm_errno.c
- cause: slurm.unnamed_node_failure
  title: Slurm lost a node and does not say which
  signatures: [slurm.some_node_failed]
  when: no_one_named
  kind: investigate
  restart: "yes"
  do: Find the node in `sinfo -R` or the slurmctld log, and resubmit without it. The node in the message is only the job's first one.
  command: sinfo -R
  source: https://github.com/SchedMD/slurm/blob/master/src/slurmd/slurmstepd/req.c

# PBS and LSF
- cause: batch.cpu_limit
  title: The job used more CPUs or threads than it asked for
  signatures: [batch.cpu_limit]
  kind: fix_config
  do: Ask for more CPUs, or lower OMP_NUM_THREADS and the number of data-loader workers. Both count once for every rank on the node.
  command: export OMP_NUM_THREADS=1
  source: https://community.openpbs.org/t/cpu-bursting-in-a-job/866

# Containers
- cause: container.not_started
  title: Pyxis cannot start the container
  signatures: [slurm.container_failed]
  kind: fix_config
  on_one_host: true
  do: Check the image's name and path, that the source of each mount exists on every node, and the registry's credentials.
  error: '\A(?s:.*?(?P<reason>(?:enroot-[\w-]+|\[ERROR\])[^\n]{1,200}))?'
  says: Enroot said "{reason}".
  priority: -1
  source: https://github.com/eth-cscs/cscs-docs/blob/main/docs/software/container-engine/known-issue.md
- cause: container.import_failed
  title: The container's image cannot be imported
  signatures: [slurm.container_failed]
  error: 'pyxis: failed to import'
  kind: fix_config
  do: Check the image's name, written REGISTRY#IMAGE:TAG, and the credentials in ~/.config/enroot/.credentials. Import it once with `enroot import` and pass the .sqsh file's full path, so that the nodes do not each pull it.
  source: https://github.com/NVIDIA/enroot/blob/main/doc/cmd/import.md
  examples: ["slurmstepd: error: pyxis: failed to import docker image"]
