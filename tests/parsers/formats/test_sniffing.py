from gpu_forensics.parsers.formats.sniffing import sniff


def test_a_kernel_log_that_tells_of_a_python_segfault_is_no_job_log():
    lines = [f"[ {n}.000000] usb 1-{n}: new high-speed USB device\n" for n in range(100, 110)]
    lines += [
        "[ 200.000000] python3[16327]: segfault at 7fffa25bfff8 ip 00007fa8591b9579 sp 00007fffa25c0000 error 6 in libpython3.11.so.1.0[1b9579,7fa8590f5000+23c000]\n"
    ]
    assert sniff("".join(lines).encode()) == "kernel"
