"""Links that break, and networks that were never set up right."""

from ..symptom import ALL, HOST, HOST_OR_ALL, Symptom, on_efa, on_gloo, on_nccl, on_verbs

SYMPTOMS: dict[str, tuple[Symptom, ...]] = {
    # With a broken link, the culprit's own transport error is written like its peers'.
    "net_link": (
        Symptom(ending="watchdog", spread="broken_link", scopes=HOST, when=on_nccl, weight=2),
        Symptom(spread="broken_link", site="collective", scopes=HOST, when=on_gloo),
        Symptom(
            warning="transport/net_ib.cc:203 {port_error}",
            ending="watchdog",
            spread="broken_link",
            scopes=HOST,
            when=on_verbs,
            weight=3,
        ),
        Symptom(
            warning=(
                "transport/net_ib.cc:181 NET/IB : mlx5_{local}:1 async fatal event: local "
                "catastrophic error"
            ),
            nccl_result=2,
            ending="watchdog",
            when=lambda job: on_verbs(job) and job.nccl >= (2, 23),
        ),
    ),
    "net_setup": (
        Symptom(
            warning="bootstrap.cc:48 Bootstrap : no socket interface found",
            nccl_result=3,
            site="first_collective",
            scopes=HOST_OR_ALL,
            when=on_nccl,
        ),
        Symptom(
            warning="misc/socket.cc:484 {connect_failure}",
            nccl_result=2,
            site="first_collective",
            scopes=ALL,
            when=on_nccl,
            weight=2,
        ),
        Symptom(
            warning=(
                "misc/ibvwrap.cc:262 Call to ibv_reg_mr failed with error Cannot allocate memory"
            ),
            printed="libibverbs: Warning: RLIMIT_MEMLOCK is 65536 bytes.",
            nccl_result=2,
            site="first_collective",
            scopes=HOST_OR_ALL,
            when=on_verbs,
        ),
        Symptom(
            warning=(
                "misc/ibvwrap.cc:190 Call to ibv_create_cq failed with error Cannot allocate memory"
            ),
            nccl_result=2,
            site="first_collective",
            scopes=HOST_OR_ALL,
            when=on_verbs,
        ),
        Symptom(
            warning=(
                "misc/ibvwrap.cc:302 Call to ibv_modify_qp failed with 110 Connection timed "
                "out, on dev mlx5_{local}:1, curr state INIT, next state RTR, local GID index "
                "0, local GID fe80::1, remote GID fe80::2"
            ),
            nccl_result=2,
            site="first_collective",
            scopes=ALL,
            also=("net_link",),
            when=on_verbs,
        ),
        Symptom(
            warning=(
                "register_mr_buffers:612 NET/OFI Unable to register memory (type = 2) for "
                "device {local}. RC: -22, Error: Invalid argument"
            ),
            nccl_result=2,
            site="first_collective",
            scopes=HOST_OR_ALL,
            when=on_efa,
        ),
        Symptom(
            "{network_error}: The client socket has timed out after {timeout}s while trying to "
            "connect to ({master}, 29500).",
            site="rendezvous",
            scopes=HOST_OR_ALL,
        ),
        Symptom(
            "{network_error}: The server socket has failed to listen on any local network "
            "address. port: 29500, useIpv6: 0, code: -98, name: EADDRINUSE, message: address "
            "already in use",
            site="rendezvous",
            scopes=("rank_zero",),
            also=("launch_config",),
        ),
        Symptom(
            "socket.gaierror: [Errno -2] Name or service not known",
            site="rendezvous",
            scopes=HOST_OR_ALL,
            weight=0.5,
        ),
        Symptom(
            "RuntimeError: Gloo connectFullMesh failed with "
            "[../third_party/gloo/gloo/transport/tcp/pair.cc:144] no error",
            site="rendezvous",
            scopes=ALL,
        ),
        Symptom(
            "RuntimeError: [enforce fail at "
            "../third_party/gloo/gloo/transport/tcp/device.cc:83] ifa != nullptr. Unable to "
            "find address for: eth1",
            site="rendezvous",
            scopes=HOST_OR_ALL,
            when=on_gloo,
        ),
    ),
}
