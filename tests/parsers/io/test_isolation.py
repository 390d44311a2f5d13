import os
import threading
from concurrent.futures import ThreadPoolExecutor

from gpu_forensics.parsers.io.isolation import Allowance, call_isolated, close_children


def child_pid():
    return call_isolated(os.getpid, allowance=Allowance(60, 1024))


def test_closing_one_threads_child_spares_anothers():
    with ThreadPoolExecutor(1) as other:
        ours, theirs = child_pid(), other.submit(child_pid).result()
        close_children({threading.get_ident()})
        assert other.submit(child_pid).result() == theirs
        assert child_pid() != ours
    close_children()
