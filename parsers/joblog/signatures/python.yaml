# The interpreter, the operating system as a process meets it, and fatal signals.

- id: python.any_exception
  literals: ["Error: ", "Exception: ", "AssertionError", "NotImplementedError", "StopIteration"]
  pattern: '^ ?(?P<exception>(?:[a-z_]\w*\.)*(?:[A-Z]\w*[a-z]\w*|(?<=\.)\w+))(?:: (?P<message>.{0,200})|:?\s*$|\()'
  fault: app_exception
  strength: 0.8
  priority: -100
  topic: exception
  says: raised an exception
  match: ["KeyError: 'labels'", "torch._inductor.exc.InductorError: CppCompileError", "AssertionError"]
  no_match: ["    raise ValueError: x", "some words, then Error: x"]
- id: python.survived_exception  # also given to exceptions that the interpreter ignores
  literals: ["Warning: ", "WARNING", "warning: "]
  pattern: '^(?=\S+:\d+: \w+Warning: |.*(?:etry|back|kipping|gnor))(?!.*(?:NCCL WARN|CUDA initialization|death signal|closing signal|RendezvousConn|dead|died|[Nn][Aa][Nn]))(?:\S+:\d+: \w+Warning: |.{0,60}\bWARNING\b.*(?:[Rr]etry|[Ff]all(?:ing)? ?back|[Ss]kipping|[Ii]gnor))'
  role: harmless
  priority: 40
  match: ["WARNING: CUDA out of memory, skipping batch", "/x/y.py:3: UserWarning: Plan failed with a CuDNNError: CUDNN_STATUS_NOT_SUPPORTED"]
- id: python.launcher_traceback
  literals: ["ChildFailedError", "ProcessRaisedException"]
  pattern: '(?:ChildFailedError|ProcessRaisedException):'
  role: exit
  topic: summary
  marks: end
  priority: 30
  match: ["torch.distributed.elastic.multiprocessing.errors.ChildFailedError: "]
- id: python.chained
  literals: ["During handling of the above exception", "The above exception was the direct cause"]
  role: fact
  topic: chained
  match: ["During handling of the above exception, another exception occurred:"]
- id: python.spawned_failure
  literals: ["terminated with the following error"]
  pattern: 'Process (?P<local_rank>\d+) terminated with the following error'
  role: exit
  points_at: named
  match: ["-- Process 2 terminated with the following error:"]
- id: python.spawned_exit
  literals: ["ProcessExitedException", "terminated with signal", "terminated with exit code"]
  pattern: 'process (?P<local_rank>\d+) terminated with (?:signal (?P<signal>\w+)|exit code (?P<code>\d+))'
  role: exit
  points_at: named
  marks: end
  match: ["ProcessExitedException: process 1 terminated with signal SIGKILL"]
- id: lightning.child_exit  # its prefix holds the child's rank
  literals: ["Child process with PID"]
  pattern: 'Child process with PID \d+ terminated with code (?P<code>-?\d+)'
  role: exit
  marks: end
  match: ["Child process with PID 4101 terminated with code -9. Forcefully terminating all other processes"]
- id: python.child_exit
  literals: ["CalledProcessError"]
  pattern: 'CalledProcessError: Command .{0,3}\[.{1,200}(?:python|torchrun|deepspeed).*(?:non-zero exit status (?P<code>\d+)|died with <Signals\.(?P<signal>\w+))'
  role: exit
  points_at: named
  marks: end
  priority: 30
  match: ["subprocess.CalledProcessError: Command '['/usr/bin/python', 'train.py']' returned non-zero exit status 1."]
- id: python.interrupt
  literals: ["KeyboardInterrupt", "eyboard interrupt", "Interrupted by user", "SIGINT death signal", "Received 2 death signal"]
  pattern: '^ ?(?:\^C)*KeyboardInterrupt(?::|\s*$)|(?:Detected|Caught|Received|Got) KeyboardInterrupt|(?<!or |a |on )[Kk]eyboard interrupt|Interrupted by user|Received (?:2|Signals\.SIGINT) death signal'
  priority: 5
  role: stop
  fault: cancelled
  strength: 0.75
  says: was interrupted from the keyboard
  match: ["KeyboardInterrupt"]
- id: python.terminated  # servers turn SIGTERM into this, to share the handler of Ctrl-C
  literals: ["KeyboardInterrupt: "]
  pattern: '^ ?KeyboardInterrupt: .{0,60}(?:[Tt]erminated|SIGTERM)'
  priority: 6
  role: stop
  fault: cancelled
  strength: 0.75
  says: was stopped by a signal
  match: ["KeyboardInterrupt: MQLLMEngine terminated"]
- id: python.missing_code
  literals: ["ModuleNotFoundError", "ImportError", "cannot open shared object file", "command not found", "No module named"]
  pattern: '^ ?(?P<exception>ModuleNotFoundError|ImportError): (?P<message>.{0,200})|python[\d.]*: (?:No module named|error while loading shared)|(?:python[\d.]*|torchrun|deepspeed|accelerate|mpirun|srun): command not found'
  fault: app_exception
  priority: -50
  topic: exception
  says: could not load its code
  match: ["ModuleNotFoundError: No module named 'apex'", "run.sh: line 4: torchrun: command not found"]
- id: python.carried_error  # the error that it carries follows it, with a traceback of its own
  literals: ["in DataLoader worker process", "in pin memory thread", " in replica "]
  pattern: 'Caught \w+ in (?:DataLoader worker process|pin memory thread(?: for device (?P<cuda>\d+))?|replica \d)'
  role: echo
  topic: helper_lost
  fault: app_exception
  strength: 0.6
  priority: -30
  says: had a worker fail
  match: ["KeyError: Caught KeyError in DataLoader worker process 0."]
- id: shell.cannot_run
  literals: [": No such file or directory", ": command not found", ": Permission denied", ": syntax error", ": unbound variable", ": not found", ": bad interpreter", ": cannot execute"]
  pattern: '^(?:-?(?:/\S*/)?(?:ba|z|da)?sh|\S+\.(?:sh|sbatch|slurm|pbs)|\S*slurm_script): (?:line \d+: |\d+: )?(?!module:|conda:|git:|source:|cd:).*?(?:No such file or directory|not found|Permission denied|syntax error|unbound variable|bad interpreter|cannot execute)'
  whole_line: true
  fault: launch_config
  points_at: job
  strength: 0.55
  topic: last_words
  priority: -55
  says: has a script that could not run one of its commands
  match: ["bash: scripts/train.sh: No such file or directory", "run.sh: line 4: DATA: unbound variable"]
- id: python.waited_too_long
  literals: ["TimeoutError", "_queue.Empty", "timed out after"]
  pattern: '^ ?(?:\w+\.)*(?:\w*TimeoutError(?::|\s*$)|_queue\.Empty)(?!.*(?:HTTP|Errno))|Error: .*(?:barrier|[Ww]ait\w*|DataLoader|RPC).* timed out after'
  role: echo
  topic: timeout
  fault: app_exception
  strength: 0.5
  priority: -40
  says: gave up waiting
  match: ["TimeoutError: no batch after 300 s"]
- id: horovod.shut_down
  literals: ["Horovod has been shut down"]
  role: echo
  topic: peer_lost
  priority: 20
  says: lost its connection to a peer
  match: ["Unknown: Horovod has been shut down. This was caused by an exception on one of the ranks"]
- id: python.lost_pipe
  literals: ["BrokenPipeError", "ConnectionResetError", "EOFError", "ConnectionRefusedError", "exited unexpectedly", "EngineDeadError", "Engine core initialization failed", "WorkerProc initialization failed", "died unexpectedly", "abruptly died during map", "BrokenProcessPool", "Blocking queue is killed"]
  pattern: '^ ?(?:\w+\.)*(?:BrokenPipeError|ConnectionResetError|ConnectionRefusedError|EngineDeadError): |^ ?EOFError\s*$|DataLoader worker .* exited unexpectedly|Error: Engine core initialization failed|WorkerProc initialization failed|Worker proc \S+ died unexpectedly|Error: One of the subprocesses has abruptly died|BrokenProcessPool: |Error: .{0,12}Blocking queue is killed'
  role: echo
  topic: helper_lost
  fault: app_exception
  strength: 0.45
  priority: -40
  says: lost a helper process or connection
  match: ["BrokenPipeError: [Errno 32] Broken pipe", "SystemError: (Fatal) Blocking queue is killed because the data reader raises an exception."]

- id: os.disk_full
  literals: ["No space left on device", "Disk quota exceeded", "Quota exceeded", "Not enough free disk space", "Not enough disk space", "database or disk is full"]
  pattern: 'No space left on device|Disk quota exceeded|(?<!429 )Quota exceeded(?! for)|Not enough (?:free )?disk space|database or disk is full'
  fault: storage
  strength: 0.9
  priority: 3
  says: ran out of disk space or quota
  match: ["OSError: [Errno 28] No space left on device"]
  no_match: ["ResourceExhausted: 429 Quota exceeded for quota metric 'Read requests'"]
- id: os.write_failed
  literals: ["PytorchStreamWriter failed writing", "unexpected pos "]
  pattern: 'PytorchStreamWriter failed writing|inline_container.*unexpected pos \d'
  fault: storage
  strength: 0.85
  says: failed to write a checkpoint
  match: ["[enforce fail at inline_container.cc:778] . PytorchStreamWriter failed writing file data/2: file write failed"]
- id: os.file_system
  literals: ["Stale file handle", "Stale NFS file handle", "Input/output error", "Transport endpoint is not connected", "Cannot send after transport endpoint shutdown", "Read-only file system", "Remote I/O error"]
  pattern: '^(?!.*UCX).*?(?:Stale (?:NFS )?file handle|Input/output error|Errno 10[78]\]|Read-only file system|Remote I/O error)'
  fault: storage
  strength: 0.85
  says: lost access to a file system
  match: ["OSError: [Errno 116] Stale file handle"]
- id: os.shared_memory
  literals: ["insufficient shared memory", "out of shared memory", "unable to write to file </torch_", "unable to allocate shared memory", "killed by signal: Bus error"]
  fault: storage
  strength: 0.88
  priority: 4
  says: ran out of shared memory
  match: ["ERROR: Unexpected bus error encountered in worker. This might be caused by insufficient shared memory (shm)."]
- id: os.out_of_memory
  literals: ["MemoryError", "Cannot allocate memory", "can't allocate memory", "std::bad_alloc", "DefaultCPUAllocator: not enough"]
  pattern: '^ ?(?:[\w.]+\._Array)?MemoryError|(?:Error|fork|mmap).*Cannot allocate memory|can''t allocate memory|std::bad_alloc|DefaultCPUAllocator: not enough'
  fault: host_oom
  strength: 0.85
  priority: -1
  says: ran out of host memory
  match: ["OSError: [Errno 12] Cannot allocate memory"]
- id: os.loader_killed
  literals: ["is killed by signal: Killed"]
  fault: host_oom
  strength: 0.72
  says: lost a data-loader worker to SIGKILL, which the kernel sends when memory runs out
  match: ["RuntimeError: DataLoader worker (pid 41) is killed by signal: Killed. "]
- id: os.loader_terminated
  literals: ["is killed by signal: Terminated", "is killed by signal: Interrupt", "is killed by signal: Hangup"]
  role: echo
  topic: follow_on
  match: ["RuntimeError: DataLoader worker (pid 41) is killed by signal: Terminated. "]
- id: os.crash
  literals: ["Fatal Python error: ", "Caught signal ", "segmentation fault encountered", "is killed by signal: ", "SIGSEGV received", "Signal: Segmentation", "Signal: Bus error", "double free or corruption", "free(): invalid", "malloc(): ", "corrupted size vs", "corrupted double-linked", "munmap_chunk()", "Segfault encountered", "stack smashing detected"]
  pattern: 'Fatal Python error: (?:Segmentation|Bus|Illegal|Floating)|(?:\[(?P<host>{HOST}):(?P<pid>\d+) *[:\d]*\] )?(?:Caught signal (?:11|7|4|8)\b|Signal: (?:Segm|Bus))|segmentation fault encountered|killed by signal: (?:Segm|Abort|Floating|Illegal)|SIGSEGV received|double free or corruption|free\(\): invalid|malloc\(\): (?:\w+ )*(?:corrupt|invalid|unaligned)|corrupted (?:size vs|double-linked)|munmap_chunk\(\)|Segfault encountered|stack smashing detected'
  fault: process_crash
  strength: 0.84
  priority: -1
  topic: crash
  says: crashed in native code
  match: ["Fatal Python error: Segmentation fault", "[node7:4242 :0:4242] Caught signal 11 (Segmentation fault: address not mapped)"]
- id: os.failed_check
  literals: ["Check failed: ", "Fatal Python error: Aborted", "LLVM ERROR: "]
  pattern: '^(?!.*Error:).*Check failed: |Fatal Python error: Aborted|LLVM ERROR: '
  fault: process_crash
  strength: 0.55
  priority: -60
  says: aborted in native code
  match: ["F env.cc:74] Check failed: ret == 0 (11 vs. 0)"]
- id: os.native_exception
  literals: ["what():  "]
  pattern: '^\s*what\(\):  (?P<message>\S.{0,160})'
  fault: process_crash
  strength: 0.5
  priority: -60
  says: aborted on a C++ exception
  match: ["  what():  basic_string::_M_construct null not valid"]
- id: os.shell_report
  literals: [" Killed", "Segmentation fault", " Aborted", "Bus error", "Illegal instruction", "Floating point exception"]
  pattern: '(?:line \d+: +\d+ |^\[\d+\][+ -]+\d* *)(?P<signal>Killed|Segmentation fault|Aborted|Bus error|Illegal instruction|Floating point exception)|^(?P<signal>Segmentation fault|Aborted|Bus error)(?: \(core dumped\))?\s*$'
  role: exit
  points_at: named
  marks: end
  match: ["run.sh: line 34: 4242 Killed                  python train.py", "Segmentation fault (core dumped)"]
- id: os.shell_killed
  literals: ["Killed"]
  pattern: '(?:^|(?<=[\d\]]))(?P<signal>Killed)\s*$'
  role: exit
  points_at: named
  marks: end
  match: ["Killed", " 45%|####5     | 450/1000 [05:00<06:06,  1.50it/s]Killed"]
- id: os.shared_memory_removed
  literals: ["could not unlink the shared memory file"]
  pattern: 'could not unlink the shared memory file \S+ : No such file'
  fault: storage
  points_at: host
  strength: 0.88
  priority: 20
  says: had its files in /dev/shm removed while it ran
  match: ["what():  could not unlink the shared memory file /torch_12_34_5 : No such file or directory (2)"]
- id: s3.overloaded
  literals: ["An error occurred (SlowDown)", "An error occurred (RequestTimeout)"]
  pattern: 'Error: An error occurred \((?:SlowDown|RequestTimeout)\) when calling'
  fault: storage
  priority: 20
  says: was throttled by its object store
  match: ["botocore.exceptions.ClientError: An error occurred (SlowDown) when calling the PutObject operation"]
