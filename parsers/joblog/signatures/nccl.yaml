# NCCL 2.8 to 2.30, its libfabric plugin, and RCCL.
# PyTorch repeats the last warning after "Last error:" with no lead, so a fatal one must match bare.

# Identity and topology
- id: nccl.init
  literals: ["- Init START", "- Init COMPLETE"]
  pattern: 'comm (?P<comm>{PTR}) rank (?P<comm_rank>\d+) nranks (?P<comm_size>\d+) cudaDev (?P<cuda>\d+)(?: nvmlDev (?P<gpu>\d+))? busId (?P<nccl_bus>[0-9a-f]+)(?: parent (?P<parent>{PTR})(?: (?:split|child)Count (?P<split>\d+))? color (?P<color>-?\d+) key -?\d+)?(?: commId (?P<comm_id>0x[0-9a-f]+))? ?- Init (?:START|COMPLETE)'
  role: fact
  topic: comm_init
  match:
    - "NCCL INFO comm 0x7f2c rank 3 nranks 8 cudaDev 3 busId c5000 - Init COMPLETE"
    - "NCCL INFO ncclCommSplit comm 0x55 rank 0 nranks 2 cudaDev 0 nvmlDev 4 busId 9b000 parent 0x54 splitCount 1 color 7 key 0- Init START"
- id: nccl.local_ranks
  literals: [" localRanks "]
  pattern: 'comm (?P<comm>{PTR}) rank \d+ nRanks \d+ nNodes (?P<nodes>\d+) localRanks \d+ localRank \d+'
  role: fact
  topic: comm_nodes
  match: ["NCCL INFO comm 0x55 rank 9 nRanks 16 nNodes 2 localRanks 8 localRank 1 MNNVL 0"]
- id: nccl.destroy
  literals: ["- Destroy COMPLETE"]
  role: fact
  topic: comm_destroy
  match: ["NCCL INFO comm 0x55 rank 0 nranks 8 cudaDev 0 busId 19000 - Destroy COMPLETE"]
- id: nccl.address
  literals: ["Bootstrap : Using ", "Bootstrap: Using ", "; OOB "]
  pattern: '(?:Bootstrap ?: Using (?:\[0\])?|; OOB )(?P<interface>[\w.-]+):(?P<address>{ADDR})<'
  role: fact
  topic: address
  match: ["NCCL INFO Bootstrap : Using eth0:10.1.2.3<0>", "NCCL INFO NET/IB : Using [0]mlx5_0:1/IB ; OOB ib0:fe80::1%ib0<0>"]
- id: nccl.version
  literals: ["NCCL version ", "RCCL version "]
  pattern: '(?:^|INFO )[NR]CCL version (?:: )?(?P<value>\d+\.\d+\.\d+)'
  role: fact
  topic: nccl_version
  match: ["NCCL version 2.27.7+cuda12.8"]
  no_match: ["NCCL error in: x.cpp:1, internal error, NCCL version 2.14.3"]
- id: nccl.driver_version
  literals: ["cudaDriverVersion "]
  pattern: 'cudaDriverVersion (?P<value>\d+)'
  role: fact
  topic: driver_version
  match: ["NCCL INFO cudaDriverVersion 12040"]
- id: nccl.network
  literals: ["INFO Using network "]
  pattern: 'Using network (?P<value>\S.*?)\s*$'
  role: fact
  topic: network
  match: ["NCCL INFO Using network Socket"]
- id: nccl.nics
  literals: ["NET/IB : Using "]
  pattern: 'NET/IB : Using (?P<value>\[0\][^;]*?) *(?:\[RO\])? *(?:;|$)'
  role: fact
  topic: nics
  match: ["NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_1:1/IB [RO]; OOB ib0:10.0.0.1<0>"]
- id: nccl.nvlink_domain  # a GPU that is in none has a UUID of zero
  literals: ["MNNVL busId "]
  pattern: 'fabric UUID (?!0\.0 )(?P<value>[0-9a-f]+\.[0-9a-f]+) cliqueId (?P<clique>0x[0-9a-f]+)'
  role: fact
  topic: nvlink_domain
  match: ["NCCL INFO MNNVL busId 0x801000 fabric UUID 6f4a4bf107a079a1.939a0a887f4bffa6 cliqueId 0x7ffe state 3 healthMask 0xaa"]
  no_match: ["NCCL INFO MNNVL busId 0x18000 fabric UUID 0.0 cliqueId 0x0 state 3 healthMask 0x0"]
- id: nccl.fewer_nics  # the first rank of a communicator prints it about another member
  literals: [" local Net devices (max "]
  pattern: 'Rank (?P<member>\d+) has (?P<nics>\d+) local Net devices \(max (?P<most>\d+)\)'
  role: fact
  match: ["NCCL INFO Rank 5 has 0 local Net devices (max 1)."]
- id: nccl.setting
  literals: [" set by environment to "]
  pattern: '(?P<name>NCCL_\w+) set by environment to (?P<value>\S*?)\.?\s*$'
  role: fact
  topic: setting
  match: ["NCCL INFO NCCL_IB_DISABLE set by environment to 1."]
- id: nccl.nvls
  literals: ["NVLS multicast support is "]
  pattern: 'NVLS multicast support is (?P<value>(?:not )?available)'
  role: fact
  topic: nvls
  match: ["NCCL INFO NVLS multicast support is not available on dev 0"]
- id: nccl.transport  # the first channel stands for all
  literals: ["INFO Channel 00/0 : ", "INFO Channel 00 : "]
  pattern: 'Channel 00(?:/0)? : (?P<source>\d+)\[\w+\] -> (?P<target>\d+)\[\w+\] (?:\[(?P<direction>send|receive)\] )?via (?P<value>\S.*?)(?: comm .*)?\s*$'
  role: fact
  topic: transport
  match: ["NCCL INFO Channel 00/0 : 7[7] -> 8[0] [send] via NET/IB/2/GDRDMA"]
- id: nccl.ring
  literals: ["INFO Ring 00 : "]
  pattern: 'Ring 00 : (?P<previous>\d+) -> (?P<comm_rank>\d+) -> (?P<next>\d+)'
  role: fact
  topic: ring
  match: ["NCCL INFO Ring 00 : 7 -> 0 -> 1"]
- id: nccl.tree
  literals: ["INFO Trees [0] "]
  pattern: 'Trees \[0\] (?P<children>[-\d/]+)->(?P<comm_rank>\d+)->(?P<parent_rank>-?\d+)'
  role: fact
  topic: tree
  match: ["NCCL INFO Trees [0] 2/-1/-1->1->0 [1] 2/-1/-1->1->0"]

# Harmless alone
- id: nccl.harmless
  literals: ["NCCL WARN "]
  pattern: 'NCCL WARN (?:.*/Plugin|Failed to open libibverbs|NET/IB : No device found|.*\bretrying\b|\[Service thread\] (?:Connection closed by localRank|Accept failed)|socketFinalizeAccept|Could not find a path for|.*Failed to execute operation Close|.*NUMA auto balancing|Missing "iommu=pt"|.*async event.*(?:LID change|P_Key change|SM change|client reregistration|GID table change)|.*async error event: (?:LID change|P_Key change|SM change|client rereg|GID table change))'
  role: harmless
  priority: 10
  match: ["NCCL WARN Failed to open libibverbs.so[.1]", "NCCL WARN NET/IB : mlx5_0:1 Got async event : GID table change"]
  no_match: ["NCCL WARN NET/IB : mlx5_0:1 Got async event : port error"]
- id: nccl.notice
  literals: ["GID table changed", "is being ignored because it is not a power", "set by environment is ignored", "Cannot initialize CollNet, using", "HSA_FORCE_FINE_GRAIN_PCIE=1\" from"]
  role: harmless
  priority: 10
  match: ["NCCL WARN NET/IB : mlx5_0:1 GID table changed", "NCCL WARN NCCL_MIN_NCHANNELS set by environment is ignored due to less than 8 GPUs."]
- id: nccl.information
  literals: ["NCCL INFO NET/", "NCCL INFO Failed", "NCCL INFO Call to", "NCCL INFO socket", "NCCL INFO HINT", "NCCL INFO Could not", "NCCL INFO Unable"]
  pattern: 'NCCL INFO .*(?:[Ff]ail|[Ee]rror|retry|HINT|No such|Could not|Unable|refused)'
  role: harmless
  priority: 30
  match: ["NCCL INFO socketPollConnect: connect returned No route to host, retrying (1/34)"]

# This process or host
- id: nccl.cuda_failure
  literals: ["Cuda failure", "HIP failure"]
  pattern: '(?:Cuda|HIP) failure:? (?:\d+ )?''(?P<message>[^'']*)'
  fault: cuda_error
  strength: 0.6
  priority: -5
  says: got a CUDA error inside NCCL
  match: ["NCCL WARN Cuda failure 1 'invalid argument'"]
- id: nccl.device_memory
  literals: ["Failed to CUDA calloc", "Failed to CUDA malloc"]
  fault: gpu_oom
  says: had no GPU memory left for NCCL's buffers
  match: ["NCCL WARN Failed to CUDA calloc 10485760 bytes"]
- id: nccl.host_memory
  literals: ["Failed to CUDA host alloc", "Failed to malloc ", "Unrecoverable error detected: malloc"]
  pattern: 'Failed to CUDA host alloc|Failed to malloc \d+ bytes|Unrecoverable error detected: malloc'
  fault: host_oom
  strength: 0.6
  says: could not allocate host memory for NCCL
  match: ["NCCL WARN Failed to CUDA host alloc 2147483648 bytes", "Failed to malloc 1048576 bytes", "Unrecoverable error detected: malloc(size=65536) returned null."]
- id: nccl.open_files
  literals: ["Too many open files"]
  pattern: '(?:Call to \w+ failed|Socket creation (?:error|failed)|Accept failed|shared memory (?:file|segment)|NET/(?:IB|OFI)|Dist(?:Network|Store)Error).*Too many open files'
  fault: launch_config
  points_at: host
  strength: 0.9
  priority: 12
  says: ran out of file descriptors
  match:
    - "NCCL WARN Call to socket failed: Too many open files"
    - "NCCL WARN [Service thread] Accept failed Too many open files"
    - "UDS: Socket creation error : Too many open files (24)"
  no_match: ["OSError: [Errno 24] Too many open files: 'shard-7.tar'"]
- id: nccl.threads
  literals: ["Thread creation failed: ", "Call to pthread_create failed"]
  pattern: '(?:^\s*|NCCL WARN )Thread creation failed: |Call to pthread_create failed'
  fault: launch_config
  points_at: host
  says: could not start a thread for NCCL
  match: ["NCCL WARN Thread creation failed: Resource temporarily unavailable", "Call to pthread_create failed: Resource temporarily unavailable"]
  no_match: ["libgomp: Thread creation failed: Resource temporarily unavailable"]
- id: nccl.no_nvml
  literals: ["Failed to open libnvidia-ml"]
  fault: launch_config
  points_at: host
  says: could not load the driver's NVML library
  match: ["NCCL WARN Failed to open libnvidia-ml.so.1: libnvidia-ml.so.1: cannot open shared object file: No such file or directory"]
- id: nccl.algorithm
  literals: ["o algorithm/protocol available", "Unrecognized element token", "Unrecognized prefix token", "except the first must have a prefix"]
  pattern: '[Nn]o algorithm/protocol available|Unrecognized (?:element|prefix) token|All entries except the first must have a prefix'
  fault: launch_config
  points_at: job
  strength: 0.88
  says: left NCCL no usable algorithm or protocol
  match:
    - "NCCL WARN No algorithm/protocol available for function AllGather with datatype ncclInt8. NCCL_ALGO was set to Tree."
    - "Error : no algorithm/protocol available"
    - 'Unrecognized element token "Rnig" when parsing "Rnig"'
- id: nccl.unsupported
  literals: ["FP8 reduction support begins", "the collective has been enabled in build", "NCCL cannot be captured in a graph", "compiled with too old version of NCCL"]
  fault: launch_config
  points_at: job
  strength: 0.88
  says: asked for what its NCCL build, driver or GPUs cannot do
  match:
    - "NCCL WARN FP8 reduction support begins with sm90 capable devices."
    - "computeCollWorkFunc: unsupported collective. Please ensure the collective has been enabled in build."
- id: nccl.msccl
  literals: ["MSCCL: number of", "MSCCL: too many", "MSCCL_MAX_NUM_ALGOS", "version of MSCCL build", "MSCCL: protocol", "MSCCL: unsupported", "Unable to find algorithm files"]
  pattern: 'MSCCL: (?:number of (?:channels available|captured works)|too many |MSCCL_MAX_NUM_ALGOS|this version of MSCCL build|protocol \S+ is not supported|unsupported collective)|MSCCL Internal Scheduler: +Unable to find algorithm files'
  fault: launch_config
  points_at: job
  strength: 0.6
  priority: 11
  says: could not use an MSCCL algorithm
  match: ["NCCL WARN MSCCL: number of channels available (8) less than required (24)"]
  no_match: ["NCCL WARN MSCCL++: Cannot enable MSCCL++ on gfx90a architecture"]
- id: nccl.misuse
  literals: ["to self without a matching", "mismatchs with NCCL device", "must either be all uncaptured", "none or all communicators in a ncclGroup", "nonblocking communicators are not allowed"]
  pattern: 'Trying to \w+ to self without a matching|allocated on device \d+ mismatchs with NCCL device|Streams given to a communicator|Either none or all communicators|Blocking and nonblocking communicators'
  fault: app_exception
  strength: 0.85
  says: made a call that NCCL does not allow
  match:
    - "NCCL WARN Trying to send to self without a matching recv"
    - "AllReduce : sendbuff allocated on device 0 mismatchs with NCCL device 3"
- id: nccl.topology_file
  literals: ["XML Parse : ", "XML Parse error : ", "XML Mismatch : ", " has wrong version ", "Could not open XML graph file"]
  pattern: 'XML (?:Parse(?: error)? : |Mismatch : |(?:Topology|Graph) has wrong version)|Could not open XML graph file'
  fault: launch_config
  points_at: host
  strength: 0.85
  says: could not read NCCL's topology or graph file
  match: ["NCCL WARN XML Parse : Unexpected EOF", "XML Topology has wrong version 2, 1 needed"]
- id: nccl.topology
  literals: ["real path of /sys/class/pci_bus", "could not find CPU close to GPU", "any local path from gpu", "Could not find NET with id", " in NVLS graph", "too many XML nodes", "tried to create too many nodes of type", " of node nic not", " of node pci not", " of node gpu not", " of node cpu not", " of node net not"]
  pattern: 'Could not find (?:real path of /sys/class/pci_bus|any local path from gpu|NET with id|NIC for rank \d+ in NVLS graph)|Error : (?:could not find CPU close to GPU|too many XML nodes|tried to create too many nodes)|Attribute \w+ of node \w+ not found'
  fault: launch_config
  points_at: host
  strength: 0.75
  says: could not work out how its GPUs and adapters are connected
  match:
    - "NCCL WARN Could not find real path of /sys/class/pci_bus/0000:3b/../../0000:3b:00.0"
    - "Could not find any local path from gpu 3 to net."
    - "NCCL WARN Attribute busid of node nic not found"
- id: nccl.duplicate_gpu
  literals: ["Duplicate GPU detected", "ultiple ranks detected using the same GPU", "Multiple Ranks are using the same GPU"]
  fault: launch_config
  points_at: job
  strength: 0.95
  says: put two ranks on one GPU
  match: ["NCCL WARN Duplicate GPU detected : rank 0 and rank 1 both on CUDA device 1b000"]
- id: nccl.version_mismatch
  literals: ["Mismatched NCCL version"]
  pattern: 'Mismatched NCCL version detected : rank (?P<rank_a>\d+) version (?P<value_a>\d+) rank (?P<rank_b>\d+) version (?P<value_b>\d+)'
  fault: launch_config
  points_at: job
  strength: 0.93
  topic: disagreement
  says: loaded a different NCCL version from its peers
  match: ["NCCL WARN Mismatched NCCL version detected : rank 0 version 22703 rank 8 version 22304"]
- id: nccl.bootstrap_root
  literals: ["Bootstrap Root : "]
  pattern: 'Bootstrap Root : (?:mismatch|rank \d+ of \d+ ranks has already)'
  fault: launch_config
  points_at: job
  says: gave its processes conflicting ranks or world sizes
  match: ["NCCL WARN Bootstrap Root : rank 1 of 8 ranks has already checked in"]
- id: nccl.bad_rank
  literals: ["Invalid rank requested : ", " exceeds ndev="]
  fault: launch_config
  points_at: job
  strength: 0.85
  says: gave a process a rank outside its world size
  match: ["NCCL WARN Invalid rank requested : 8/8", "rank 8 exceeds ndev=8"]
- id: nccl.root_address
  literals: ["Invalid NCCL_COMM_ID", "No usable listening interface"]
  fault: net_setup
  points_at: host
  strength: 0.9
  says: could not use the address in NCCL_COMM_ID
  match: ["NCCL WARN NET/Socket : No usable listening interface found", "Invalid NCCL_COMM_ID, please use format: <ipv4>:<port> or [<ipv6>]:<port> or <hostname>:<port>"]
- id: nccl.out_of_band_device
  literals: ["verify NCCL_OOB_NET_IFNAME"]
  fault: net_setup
  points_at: host
  strength: 0.9
  says: has no adapter that matches NCCL_OOB_NET_IFNAME
  match: ["NCCL WARN no device found matching exactly mlx5_9, verify NCCL_OOB_NET_IFNAME"]
- id: nccl.no_transport
  literals: ["No transport found for rank"]
  fault: net_setup
  points_at: job
  says: left NCCL no transport between two ranks
  match: ["NCCL WARN No transport found for rank 0[19000] -> rank 1[29000]"]
- id: nccl.no_interface
  literals: ["no socket interface found", "no interface found", "No IP interface found", "No interface found in the same subnet", "network not found", "Error: network ", "Failed to initialize any NET plugin"]
  pattern: 'no (?:socket )?interface found|No IP interface found|No interface found in the same subnet|network \S* ?not found|Failed to initialize any NET plugin'
  fault: net_setup
  points_at: host
  strength: 0.9
  says: found no network interface for NCCL
  match: ["NCCL WARN Bootstrap : no socket interface found", "NCCL WARN Error: network IB not found.", "NET/IB : No IP interface found."]
- id: nccl.shared_memory
  literals: ["Error while creating shared memory segment", "failed to create shared memory file", "Error: failed to extend ", "posix_fallocate failed"]
  fault: storage
  points_at: host
  strength: 0.88
  priority: 5
  says: ran out of shared memory
  match:
    - "NCCL WARN Error while creating shared memory segment /dev/shm/nccl-a1 (size 9637888)"
    - "Error: failed to create shared memory file /dev/shm/nccl-a1, error No space left on device (28)"
- id: nccl.shared_memory_attach
  literals: ["Error while attaching to shared memory segment"]
  role: echo
  topic: peer_lost
  fault: storage
  strength: 0.45
  priority: 5
  says: could not attach to a neighbour's shared memory
  match: ["NCCL WARN Error while attaching to shared memory segment /dev/shm/nccl-a1 (size 9637888)"]
- id: nccl.nvml_handle
  literals: ["nvmlDeviceGetHandleBy"]
  pattern: 'nvmlDeviceGetHandleBy(?:Index|PciBusId)\w*\((?P<gpu>\d+)?\) failed: (?:Unknown Error|GPU is lost|GPU requires reset)'
  fault: gpu_lost
  points_at: device
  strength: 0.88
  says: has a GPU that the driver cannot reach
  match: ["NCCL WARN nvmlDeviceGetHandleByIndex(3) failed: Unknown Error"]
- id: nccl.nvml_failure
  literals: ["NCCL WARN nvml", "nvmlInit", "nvmlDeviceGet"]
  pattern: '(?:^\s*|NCCL WARN |unrelated\) .)nvml\w+\([\w,]*\) failed'
  fault: gpu_driver
  points_at: host
  strength: 0.65
  priority: -3
  says: could not query its GPUs through NVML
  match: ["NCCL WARN nvmlDeviceGetHandleByPciBusId() failed: Not Found", "nvmlDeviceGetP2PStatus(0,1,NVML_P2P_CAPS_INDEX_READ) failed: Unknown Error"]
  no_match: ["monitor: nvmlInit() failed, so no GPU metrics are logged"]
- id: nccl.rocm_smi
  literals: ["ROCm SMI init failure", "ARSMI failure ", " device index not found"]
  pattern: 'ROCm SMI init failure|ARSMI failure \d|(?:rocm_smi|ARSMI)_lib: \S+ device index not found'
  fault: gpu_driver
  points_at: host
  strength: 0.65
  says: could not query its GPUs through ROCm SMI
  match: ["NCCL WARN ARSMI failure 1", "rocm_smi_lib: 0000:c1:00.0 device index not found"]
- id: nccl.fabric
  literals: ["Failed to bind NVLink SHARP", "is available but not working", "is available but not supported"]
  pattern: 'Failed to bind NVLink SHARP|MNNVL .* is available but not'
  fault: gpu_driver
  points_at: host
  strength: 0.82
  priority: 5
  says: could not use its NVSwitch fabric
  match: ["NCCL WARN Failed to bind NVLink SHARP (NVLS) Multicast memory of size 2097152"]
- id: nccl.peer_access
  literals: ["peer access is not supported", "failed to peer with device", "P2P is disabled between NVLINK"]
  fault: gpu_pcie
  points_at: host
  strength: 0.55
  says: has GPUs that cannot reach each other directly
  match: ["NCCL WARN Cuda failure 217 'peer access is not supported between these two devices'"]
- id: nccl.queue_pair_path
  literals: ["Call to ibv_modify_qp failed"]
  fault: net_setup
  points_at: host
  strength: 0.75
  priority: 2
  says: could not open an RDMA path to a peer
  match: ["NCCL WARN Call to ibv_modify_qp failed with 110 Connection timed out, on dev mlx5_0:1"]
- id: nccl.adapter_skipped  # NCCL goes on with the other adapters, so a stronger cause wins
  literals: ["NET/IB : Unable to ", "Call to ibv_open_device", "Call to ibv_query_device", "Call to ibv_query_port"]
  pattern: 'NET/IB : Unable to (?:open device|query device|query port_num)|Call to ibv_(?:open_device|query_device|query_port) failed'
  fault: net_setup
  points_at: host
  strength: 0.5
  priority: 2
  says: could not use one of its RDMA adapters
  match: ["NCCL WARN NET/IB : Unable to query device mlx5_2", "NCCL WARN Call to ibv_open_device failed"]
- id: nccl.cannot_merge  # some releases go on with the adapters apart
  literals: ["Attempted to merge incompatible devices"]
  fault: net_setup
  points_at: job
  strength: 0.5
  says: mixed InfiniBand and RoCE adapters
  match: ["NCCL WARN NET/IB : Attempted to merge incompatible devices: [1]mlx5_1:1/IB and [2]mlx5_2:1/RoCE."]
- id: nccl.link_layers
  literals: ["NICs of only one link type", "net devices with different link_layer"]
  pattern: 'NET/IB ?: (?!Attempted to merge).*(?:NICs of only one link type|net devices with different link_layer)'
  fault: net_setup
  points_at: job
  strength: 0.9
  says: mixed InfiniBand and RoCE adapters
  match:
    - "NCCL WARN NET/IB : Remote RoCE device is incompatible with the local [0]mlx5_0:1/IB. Try selecting NICs of only one link type using NCCL_IB_HCA"
    - "NET/IB : Can't merge net devices with different link_layer. i=1 remMeta.ndevs=2 link_layer=1 rem_link_layer=2"
- id: nccl.adapter_counts
  literals: ["Net device counts across ranks (min"]
  pattern: 'Detected mixed local (?:Coll)?Net device counts across ranks \([^)]*\)\. Set '
  fault: net_setup
  points_at: job
  strength: 0.88
  says: has ranks with fewer network adapters than their peers
  match: ["NCCL WARN Detected mixed local Net device counts across ranks (min 0, max 1). Set NCCL_IGNORE_NET_MISMATCH=1 to continue."]
  no_match: ["NCCL INFO Detected mixed local Net device counts across ranks (min 0, max 1). Ignoring due to NCCL_IGNORE_NET_MISMATCH."]
- id: nccl.adapter_settings
  literals: ["Could not force merge NICs", "Tried to merge too many NICs", "TOPO/NET : Only matched", "Specified fused NIC", "OOO RQ is force enabled", "Fusing NET devices from different NUMA"]
  fault: net_setup
  points_at: job
  strength: 0.85
  says: forced a setting that its adapters cannot follow
  match:
    - "NCCL WARN TOPO/NET : Could not force merge NICs mlx5_0,mlx5_9. Please specify a valid NCCL_NET_FORCE_MERGE string."
    - "NET/IB: OOO RQ is force enabled but AR is not enabled, which is required for OOO RQ (device=mlx5_0)"
- id: nccl.ofi_start  # NCCL then tries its other networks, so a stronger cause wins
  literals: ["aws-ofi-nccl initialization failed", "NET/OFI Initializing plugin failed", "find a protocol that worked"]
  fault: net_setup
  points_at: host
  strength: 0.5
  priority: 1
  says: could not start NCCL's libfabric plugin
  match: ["NCCL WARN NET/OFI aws-ofi-nccl initialization failed", "NET/OFI Unable to find a protocol that worked.  Failing initialization."]
- id: nccl.ofi_endpoint
  literals: ["NET/OFI Couldn't ", "NET/OFI Could not create ", "EFA provider requires at least"]
  pattern: 'NET/OFI (?:Couldn''t (?:open|create|bind|enable|allocate endpoint)|Could not create (?:address vector|Libfabric endpoint)|EFA provider requires)'
  fault: net_setup
  points_at: host
  strength: 0.75
  priority: 1
  says: could not open an endpoint on the fabric
  match: ["NCCL WARN NET/OFI Couldn't open AV. RC: -22, ERROR: Invalid argument", "NET/OFI Couldn't enable endpoint. RC: -12, ERROR: Cannot allocate memory"]
- id: nccl.ofi_registration
  literals: ["Unable to register memory", "NET/OFI Could not register", "NET/OFI Couldn't register", "NET/OFI Failed to register", "Failed call to reg_mr", "freelist extension registration failed"]
  fault: net_setup
  points_at: host
  priority: 1
  says: could not register memory with the fabric
  match:
    - "NCCL WARN NET/OFI Unable to register memory (type = 2) for device 0. RC: -22, Error: Invalid argument"
    - "NET/OFI Could not register memory on data rail 0 with flag 0"
- id: nccl.ofi_gpudirect
  literals: ["GDR disabled on GDR-supported", "GDR support reported to NCCL but"]
  fault: net_setup
  points_at: host
  says: has no GPUDirect RDMA, which its libfabric plugin requires
  match: ["NCCL WARN NET/OFI GDR disabled on GDR-supported instance type p5.48xlarge"]
- id: nccl.ofi_addresses
  literals: ["insert remote address into address vector", "Unexpected number of remote "]
  pattern: 'insert remote address into address vector|Unexpected number of remote (?:control )?rails'
  fault: net_setup
  points_at: job
  strength: 0.75
  says: has hosts that cannot address each other on the fabric
  match:
    - "NCCL WARN NET/OFI Unable to insert remote address into address vector for device 1. RC: Invalid argument"
    - "NET/OFI Unexpected number of remote rails for dev 0. Expected 4 but got 1"
- id: nccl.verbs
  literals: ["Call to ibv_", "mlx5dv_create_qp failed"]
  pattern: 'Call to ibv_\w+ failed|mlx5dv_create_qp failed'
  fault: net_setup
  points_at: host
  priority: 1
  says: could not set up RDMA
  match: ["NCCL WARN Call to ibv_reg_mr failed with error Cannot allocate memory", "NET/IB: mlx5dv_create_qp failed to create QP: Cannot allocate memory"]
- id: nccl.size_mismatch
  literals: ["collective mismatch error", "message truncated : ", "Message truncated : "]
  fault: hang_inconsistent
  points_at: job
  strength: 0.7
  says: issued collectives of different sizes, or ran with different NCCL settings
  match: ["NCCL WARN NET/Socket : peer 10.0.0.2<4000> message truncated : receiving 8 bytes instead of 4"]

# InfiniBand, RoCE, EFA and Slingshot
- id: nccl.ib_flushed
  literals: ["Got completion "]
  pattern: 'Got completion .*?with (?:error |status=(?:\w+\()?)5\b'
  role: echo
  topic: follow_on
  fault: net_link
  strength: 0.45
  priority: 2
  says: had an RDMA connection break
  match: ["NCCL WARN NET/IB : Got completion from peer 10.0.0.2<4000> with error 5, opcode 0, len 0, vendor err 249"]
- id: nccl.ib_protection
  literals: ["Got completion "]
  pattern: 'Got completion .*?with (?:error |status=(?:\w+\()?)4\b'
  fault: gpu_pcie
  points_at: host
  strength: 0.7
  priority: 2
  says: got a local protection error from GPUDirect RDMA
  match: ["NCCL WARN NET/IB: Got completion from peer 10.0.0.2<4000> with status=4 opcode=0 len=0 vendor err 81 (Send)"]
- id: nccl.ib_completion
  literals: ["Got completion "]
  pattern: 'Got completion (?:from peer (?P<peer>{ADDR})<\d+> )?with (?:error |status=(?:\w+\()?)(?P<status>\d+)(?:.* hca (?P<nic>\w+))?'
  role: echo
  topic: link
  fault: net_link
  points_at: peer
  says: got no answer over RDMA
  match: ["NCCL WARN NET/IB: Got completion from peer 10.0.0.2<4000> with status=IBV_WC_RETRY_EXC_ERR(12) opcode=IBV_WC_SEND(0) vendor_err=129 hca mlx5_3"]
- id: nccl.ib_no_failover
  literals: ["NET/IB: The error is fatal", "NET/IB: Fatal error. Detected", "Could not find a replacement QP", "Maximum number of probing attempts", "functional device to post the probe"]
  role: echo
  topic: link
  fault: net_link
  points_at: peer
  says: lost an RDMA path and could not fail over to another
  match:
    - "NCCL WARN NET/IB: The error is fatal (No functional devices left). Cannot continue."
    - "NET/IB: Fatal error. Detected 2 failed devices out of 2 devices on the send communicator (comm=0x55). No support for more than a single failed device."
- id: nccl.queue_failed
  literals: ["ibv_post_send() failed", "ibv_post_recv() failed", "ibv_poll_cq() returned", "NET/OFI Error posting", "NET/OFI Unable to post", "NET/OFI Could not send request", "retrieve completion queue entries", "read from fi_cq_readerr", " failed; RC: "]
  pattern: 'ibv_post_(?:send|recv)\(\) failed|ibv_poll_cq\(\) returned|NET/OFI (?:Error posting|Unable to (?:post|retrieve completion|read from fi_cq)|Could not send request|fi_.* failed; RC: )'
  role: echo
  topic: link
  fault: net_link
  points_at: peer
  priority: -2
  says: could not use its adapter's queues
  match:
    - "NCCL WARN ibv_post_send() failed with error Invalid argument, Bad WR 0x55, First WR 0x55"
    - "NET/OFI fi_read failed; RC: -22, Error: Invalid argument"
- id: nccl.ib_port
  literals: ["async event", "async error event", "async fatal event"]
  pattern: '(?:(?P<nic>\w+):\d+ )?(?:Got (?:non-fatal )?async (?:error )?event ?: (?:(?P<down>port error)|.*catastrophic|CQ error|device fatal)|async fatal event:)'
  fault: net_link
  points_at: host
  strength: 0.88
  topic: port_down
  says: lost an RDMA port
  match: ["NCCL WARN NET/IB : mlx5_0:1 Got async error event: port error"]
  no_match: ["NCCL WARN NET/IB : mlx5_0:1 Got async error event: port active"]
- id: nccl.ofi_peer_closed
  literals: ["completed with error"]
  pattern: 'NET/OFI .*completed with error.*(?:PTLTE_NOT_FOUND|CONN_CLOSED|CANCELED|ENTRY_NOT_FOUND|[Ii]nvalid receiver queue pair|Error: 9 )'
  role: echo
  topic: peer_lost
  priority: 2
  match: ["NCCL WARN NET/OFI Request 0x1 completed with error. RC: 5. Error: PTLTE_NOT_FOUND. Completed length: 0"]
- id: nccl.ofi_security_group  # 113 is EHOSTUNREACH, which only on EFA means dropped by a security group
  literals: ["completed with error"]
  pattern: 'NET/OFI .*completed with error(?:: err: 113\b|\. RC: 113\b(?=.*EFA))(?:.*My host id: (?P<address>{HOST})(?:.*Peer host id: (?P<peer>{HOST}))?)?'
  role: echo
  topic: connect
  fault: net_setup
  points_at: peer
  priority: 3
  says: had its EFA packets dropped on the way to a peer
  match: ["NCCL WARN NET/OFI Request 0x1 (SEND) completed with error: err: 113, flags: 2050, prov_errno: 15, strerror: Unreachable remote, len: 0"]
  no_match: ["NCCL WARN NET/OFI Request 0x1 completed with error. RC: 113. Error: UNDELIVERABLE. Completed length: 0"]
- id: nccl.ofi_completion
  literals: ["completed with error"]
  pattern: 'NET/OFI .*completed with error(?:.*My host id: (?P<address>{HOST})(?:.*Peer host id: (?P<peer>{HOST}))?)?'
  role: echo
  topic: link
  fault: net_link
  points_at: peer
  says: could not deliver over the fabric
  match: ["NCCL WARN NET/OFI Request 0x1 completed with error. RC: 5. Error: UNDELIVERABLE. Completed length: 0"]

# Sockets
- id: nccl.peer_closed
  literals: ["Connection closed by remote peer", "Call to recv from ", "Call to send to "]
  pattern: 'Connection closed by remote peer(?: (?P<peer>{ADDR})<)?|Call to (?:recv from|send to) (?P<peer>{ADDR})<\d+> failed : (?!Connection timed out|No route)'
  role: echo
  topic: peer_lost
  points_at: peer
  says: lost its connection to a peer
  match: ["NCCL WARN socketProgress: Connection closed by remote peer node2.example<40112>"]
- id: nccl.socket_timeout
  literals: ["Call to recv from ", "Call to send to "]
  pattern: 'Call to (?:recv from|send to) (?P<peer>{ADDR})<\d+> failed : (?:Connection timed out|No route)'
  role: echo
  topic: link
  fault: net_link
  points_at: peer
  says: got no answer on an open connection
  match: ["NCCL WARN socketProgressOpt: Call to recv from 10.0.0.2<4000> failed : Connection timed out"]
- id: nccl.connect
  literals: ["Connect to ", "connect to ", "connect returned "]
  pattern: '(?:socket\w+|Net |Socket\w+): [Cc]onnect (?:to (?P<peer>{ADDR})<\d+> )?(?:failed|returned)(?P<reason>.{0,40})'
  role: echo
  topic: connect
  fault: net_setup
  points_at: peer
  says: could not connect to a peer
  match: ["NCCL WARN socketStartConnect: Connect to 10.0.0.2<4000> failed : Software caused connection abort"]
- id: nccl.connect_gave_up  # these name no peer
  literals: ["Connect: exceeded ", "PollConnect poll() failed", "SocketPollConnect to "]
  pattern: 'socket(?:Start|Poll)Connect: exceeded (?:retries|timeouts)|socketPollConnect poll\(\) failed|SocketPollConnect to \S+ failed'
  role: echo
  topic: nccl_error
  fault: net_setup
  strength: 0.55
  says: gave up connecting to a peer
  match: ["NCCL WARN socketStartConnect: exceeded retries (20000)", "socketPollConnect: exceeded timeouts (3)"]
- id: nccl.shutting_down
  literals: ["driver shutting down"]
  role: echo
  topic: follow_on
  priority: 3
  match: ["NCCL WARN Cuda failure 'driver shutting down'"]
- id: nccl.follow_on
  literals: ["NCCL WARN ", "[Proxy Service", "[Service thread]", "Socket recv failed while", "Attempt to use communicator", " is in abort state", "encountered a fatal error (detected", " call to tpRank ", "data over socket", "Got CQE with error", "socket progress error"]
  pattern: '(?:^\s*|NCCL WARN )(?:ncclProxy\w+ call to tpRank|UDS: \w+ data over socket|NET/IB: Got CQE with error|NET/Socket : socket progress error|\[Proxy |\[Service thread\]|Socket recv failed|Attempt to use communicator|Comm \S+ is in abort|commReclaim|.*communicator encountered a fatal error \(|.*async fatal event on|socketTryAccept|Proxy Call)'
  role: echo
  topic: follow_on
  priority: -4
  match: ["NCCL WARN [Proxy Service 1] Failed to execute operation Connect from rank 1, retcode 3", "Socket recv failed while polling for opId=0x7f", "ncclProxyClientGetFd call to tpRank 1 handle 0x7f failed : 2"]
- id: nccl.other_warning
  literals: ["NCCL WARN "]
  role: fact
  topic: nccl_warning
  match: ["NCCL WARN Something new"]
- id: nccl.last_error  # also given to the line that follows "Last error:", whatever it says
  literals: ["NCCL warning(error) log entry"]
  pattern: '(?<=log entry \(may be unrelated\) .).+|^(?!.*log entry|\s*(?:Exception raised|frame #|Traceback))\s*\S'
  role: fact
  topic: nccl_warning
  match: ["Last NCCL warning(error) log entry (may be unrelated) 'nvmlInit_v2() failed: Unknown Error'"]
- id: nccl.nvls_call_failed  # how releases before 2.27 report a multicast that cannot be set up
  literals: ["transport/nvls.cc:"]
  pattern: 'transport/nvls\.cc:\d+ NCCL WARN Cuda failure (?:1|401|802|''(?:invalid argument|system not yet))\b'
  fault: gpu_driver
  points_at: host
  strength: 0.85
  priority: 20
  says: could not set up NVLink multicast
  match: ["transport/nvls.cc:158 NCCL WARN Cuda failure 1 'invalid argument'"]
  no_match: ["transport/nvls.cc:158 NCCL WARN Cuda failure 2 'out of memory'"]
- id: nccl.provider
  literals: ["Selected Provider is", "Selected provider is"]
  role: fact
  topic: provider
  match: ["NCCL INFO NET/OFI Selected Provider is efa (found 4 nics)"]
