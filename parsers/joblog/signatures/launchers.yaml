# MPI launchers, jsrun, DeepSpeed, Ray and Kubernetes.

- id: mpi.noticed
  literals: [" noticed that process rank ", "has exited due to process rank"]
  pattern: 'process rank (?P<task>\d+) with PID (?P<pid>\d+) on(?: node (?P<host>{HOST})(?: exited on(?: signal (?P<signal>\d+))?)?)?'
  role: exit
  points_at: named
  topic: first_exit
  marks: end
  match: ["mpirun noticed that process rank 5 with PID 0 on node n2 exited on signal 9 (Killed)."]
- id: mpi.process_name
  literals: ["Process name: ["]
  pattern: 'Process name: \[(?:\[\d+,\d+\]|\S+),(?P<task>\d+)\]'
  role: fact
  remember: true
  match: ["  Process name: [[41234,1],5]"]
- id: mpi.exit_code
  literals: ["  Exit code:  "]
  pattern: '^\s+Exit code: +(?P<code>\d+)'
  role: exit
  points_at: named
  topic: first_exit
  recall: true
  marks: end
  match: ["  Exit code:    1"]
- id: mpi.abort
  literals: ["MPI_ABORT was invoked on rank", "MPICH ERROR [Rank"]
  pattern: '(?:MPI_ABORT was invoked on rank |MPICH ERROR \[Rank )(?P<task>\d+)'
  role: exit
  points_at: named
  marks: end
  priority: -20
  match: ["MPI_ABORT was invoked on rank 3 in communicator MPI_COMM_WORLD"]
- id: mpi.daemon_lost
  literals: ["Remote daemon: ", "shepherd died from signal"]
  pattern: 'Remote daemon: \S+ on node (?P<host>{HOST})|(?P<host>{HOST}): shepherd died from signal 9'
  whole_line: true
  fault: node_down
  points_at: named
  strength: 0.8
  says: lost its launcher daemon
  match: ["  Remote daemon: [[41234,0],2] on node n3"]
- id: mpi.slots
  literals: ["not enough slots available"]
  fault: launch_config
  points_at: job
  says: asked for more processes than it has slots
  match: ["There are not enough slots available in the system"]
- id: mpi.init_failed
  literals: ["failed for some reason; your parallel process", "An error occurred in MPI_Init", "Fatal error in PMPI_Init", "Fatal error in MPI_Init", "was unable to launch the specified application", "unable to find the specified executable", "has detected an attempt to run as root"]
  fault: launch_config
  points_at: job
  strength: 0.75
  says: could not start MPI
  match: ["It looks like opal_init failed for some reason; your parallel process is"]
- id: hydra.bad_termination
  literals: [" RUNNING AT "]
  pattern: '= +(?:RANK (?P<task>\d+) )?PID (?P<pid>\d+) RUNNING AT (?P<host>{HOST})'
  role: fact
  remember: true
  match: ["=   PID 4242 RUNNING AT n2"]
- id: hydra.exit_code
  literals: ["=   EXIT CODE: ", "=   KILLED BY SIGNAL: "]
  pattern: 'EXIT CODE: (?:(?P<signal>6|7|9|11|15)\b|(?P<code>\d+))|KILLED BY SIGNAL: (?P<signal>\d+)'
  role: exit
  points_at: named
  recall: true
  marks: end
  match: ["=   EXIT CODE: 9"]
- id: pals.exit
  literals: [" exited with code ", " died from signal "]
  pattern: '(?P<host>{HOST}): rank (?P<task>\d+) (?:exited with code (?P<code>\d+)|died from signal (?P<signal>\d+))'
  whole_line: true
  role: exit
  points_at: named
  marks: end
  match: ["x3006c0s1b0n0.hsn.example: rank 3 died from signal 11"]
- id: mpi.unreachable
  literals: ["pair of MPI processes are unable to reach each other"]
  fault: net_setup
  points_at: job
  says: has MPI processes with no transport between them
  match: ["At least one pair of MPI processes are unable to reach each other for"]
- id: jsrun.exit
  literals: ["first noticed rank"]
  pattern: 'first noticed rank (?P<task>\d+)\)? terminated with signal (?P<signal>\d+)'
  role: exit
  points_at: named
  topic: first_exit
  marks: end
  match: ["ERROR:  One or more process (first noticed rank 5) terminated with signal 11"]
- id: launcher.signalled
  literals: ["SIGINT's", ": Forwarding signal 15 to job", "Abort is in progress...hit ctrl-c", "Ctrl-C caught... cleaning up", "Main process received SIG", "Received SIGTERM", "received SIGTERM", "eceived signal 15", "SIGTERMException"]
  role: stop
  fault: cancelled
  strength: 0.55
  topic: signal
  says: was stopped by a signal from outside
  match: ["Main process received SIGTERM, exiting", "received signal 15, stopping"]

- id: deepspeed.launch
  literals: [":main] cmd = "]
  role: fact
  marks: launch
  topic: multi_process
  match: ["[INFO] [runner.py:568:main] cmd = /usr/bin/python -u -m deepspeed.launcher.launch"]
- id: deepspeed.rank_map
  literals: ["global_rank_mapping="]
  pattern: 'global_rank_mapping=[^{]*\{(?P<mapping>.*)\}'
  role: fact
  topic: rank_map
  match: ["global_rank_mapping=defaultdict(<class 'list'>, {'n1': [0, 1], 'n2': [2, 3]})"]
- id: deepspeed.spawned
  literals: [" spawned with command: "]
  pattern: 'process (?P<pid>\d+) spawned with command: .*?--local_rank=(?P<local_rank>\d+)'
  role: fact
  points_at: named
  topic: multi_process
  match: ["process 4242 spawned with command: ['python', '-u', 'train.py', '--local_rank=3']"]
- id: deepspeed.killing
  literals: ["Killing subprocess "]
  pattern: 'Killing subprocess (?P<killed>\d+)'
  role: fact
  marks: end
  topic: killed_all
  match: ["[INFO] [launch.py:315:sigkill_handler] Killing subprocess 4242"]
- id: deepspeed.exit  # its --local_rank is the last one launched, not the one that failed
  literals: ["exits with return code = "]
  pattern: 'exits with return code = (?P<code>-?\d+)'
  role: exit
  points_at: named
  marks: end
  match: ["[ERROR] [launch.py:321:sigkill_handler] ['python', '--local_rank=7'] exits with return code = -9"]
- id: deepspeed.success
  literals: [" exits successfully"]
  role: finish
  match: ["[INFO] [launch.py:347:main] Process 4242 exits successfully."]
- id: pdsh.exit
  literals: ["ssh exited with exit code"]
  pattern: 'pdsh@\S+ (?P<host>{HOST}): ssh exited with exit code (?P<ssh_code>\d+)'
  role: exit
  points_at: named
  marks: end
  match: ["pdsh@n1: n2: ssh exited with exit code 1"]
- id: ssh.unreachable
  literals: ["ssh: connect to host ", "ssh: Could not resolve hostname "]
  pattern: 'ssh: (?:connect to host|Could not resolve hostname) (?P<host>{HOST})'
  fault: net_setup
  points_at: named
  says: could not be reached by ssh
  match: ["ssh: connect to host n2 port 22: Connection timed out"]

- id: ray.node_dead
  literals: ["has been marked dead"]
  pattern: '(?:address: (?P<host>[\d.]+) .*?)?has been marked dead'
  fault: node_down
  points_at: named
  strength: 0.88
  priority: 30
  says: stopped answering Ray's heartbeats
  match: ["The node with node id: ab12 and address: 10.0.0.2 and node name: 10.0.0.2 has been marked dead because"]
- id: ray.preempted
  literals: ["node was preempted: ", "failed due to node preemption", "The node is drained, "]
  role: stop
  fault: preempted
  strength: 0.9
  priority: 31
  says: lost a node to preemption
  match: ["the actor's node was preempted: spot instance reclaimed"]
- id: ray.job_stopped
  literals: ["' was stopped", " has been terminated gracefully with "]
  pattern: 'Job ''\S+'' was stopped|Job \S+ has been terminated gracefully with '
  role: stop
  fault: cancelled
  strength: 0.88
  marks: end
  says: was cancelled
  match: ["Job 'raysubmit_a1' was stopped"]
- id: ray.node_memory
  literals: ["running low on memory", "killed due to memory pressure", "Memory on the node (IP: "]
  pattern: 'killed due to the node running low on memory|Memory on the node \(IP: (?P<host>[\d.]+)|killed due to memory pressure(?:.*?IP: (?P<host>[\d.]+))?'
  fault: host_oom
  points_at: named
  strength: 0.88
  topic: oom_kill
  priority: 30
  says: ran out of host memory
  match: ["ray.exceptions.OutOfMemoryError: Task was killed due to the node running low on memory."]
- id: ray.worker_died  # the possible causes that it lists are constant text
  literals: ["ActorDiedError", "ActorUnavailableError", "LocalRayletDiedError", "RayActorError", "worker died unexpectedly", "A worker died or was killed", "The actor is dead because", "WorkerCrashedError"]
  pattern: '(?:Died|Unavailable|RayActor|Crashed)Error: |worker died|The actor is dead because'
  role: echo
  topic: helper_lost
  fault: process_crash
  strength: 0.5
  priority: 25
  says: lost a Ray worker
  match: ["ray.exceptions.ActorDiedError: The actor died unexpectedly before finishing this task."]
- id: ray.task_error
  literals: ["RayTaskError"]
  pattern: '^ ?(?:\w+\.)*exceptions\.RayTaskError'
  role: echo
  topic: helper_lost
  fault: app_exception
  strength: 0.5
  priority: -30
  says: had a Ray task fail
  match: ["ray.exceptions.RayTaskError(ValueError): ray::Worker.step()"]
- id: ray.deduplicated
  literals: ["x across cluster]"]
  role: fact
  topic: lines_dropped
  match: ["NCCL version 2.21.5 [repeated 7x across cluster]"]

- id: kubernetes.oom_killed
  literals: ["OOMKilled"]
  pattern: '(?:[Rr]eason\W+|\s)OOMKilled\b(?!\W+false)'
  fault: host_oom
  points_at: host
  strength: 0.9
  topic: oom_kill
  says: went over its container's memory limit
  match: ["      Reason:       OOMKilled"]
  no_match: ['"OOMKilled": false']
- id: ucx.cannot_lock_memory
  literals: ["ibv_create_cq(cqe=", "Please set max locked memory"]
  pattern: 'UCX +ERROR .*(?:ibv_create_cq\(cqe=\d+\) failed: Cannot allocate|Please set max locked memory)'
  fault: net_setup
  strength: 0.88
  priority: 20
  says: could not lock memory for InfiniBand
  match: ["ib_iface.c:966  UCX  ERROR ibv_create_cq(cqe=4096) failed: Cannot allocate memory"]
- id: ray.raylet_lost
  literals: ["Unable to register worker with raylet"]
  fault: launch_config
  points_at: job
  strength: 0.75
  says: could not join the Ray that it had started
  match: ["core_worker.cc:496: Failed to register worker to Raylet: IOError: [RayletClient] Unable to register worker with raylet. End of file"]
