"""Programs that exit or fork while lanesort is in use, each in an interpreter of its own."""

import re
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

# The thread never stops, and spends nearly all its time inside the library.
BUSY_THREAD = """
import threading
import lanesort
import numpy as np

called = threading.Event()

def keep_sorting(length):
    x = np.arange(length, dtype="float32")
    while True:
        lanesort.sort(x)
        called.set()

def start_sorting(length):
    threading.Thread(target=keep_sorting, args=[length], daemon=True).start()
    called.wait()
"""

CHILD = """
import multiprocessing

def sort_in_child():
    return lanesort.sort(np.array([3, 1, 2], "float32")).tolist()

def report(method):
    with multiprocessing.get_context(method).Pool(1) as pool:
        try:
            print(pool.apply_async(sort_in_child).get(timeout=120))
        except NotImplementedError as error:
            print("refused:", error)
"""


def output_of(folder: Path, *parts: str) -> str:
    """Runs a program, which must end cleanly."""
    program = folder / "program.py"
    program.write_text("\n".join(map(dedent, parts)))
    command = [sys.executable, "-W", "ignore::DeprecationWarning", program]  # Python warns of any fork.
    ended = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (ended.returncode, ended.stderr) == (0, "")
    return ended.stdout.strip()


def test_import_loads_no_framework(tmp_path: Path) -> None:
    program = "import sys, lanesort; print({'torch', 'cupy', 'jax'} & set(sys.modules))"
    assert output_of(tmp_path, program) == "set()"


@pytest.mark.parametrize("length", [10, 1 << 20])
def test_exit_while_a_daemon_thread_is_in_a_call(tmp_path: Path, length: int) -> None:
    # The slow finalizer lets the thread ask for the GIL while the interpreter shuts down.
    program = f"""
        import time

        class Slow:
            def __del__(self, sleep=time.sleep):
                sleep(0.3)

        time.slow = Slow()
        start_sorting({length})
        print("done")
    """
    assert output_of(tmp_path, BUSY_THREAD, program) == "done"


def test_exit_while_a_daemon_thread_is_in_its_first_call(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("POCL_CACHE_DIR", str(tmp_path))  # With an empty cache, the call runs the compiler.
    program = """
        import time

        lanesort.devices()
        threading.Thread(target=keep_sorting, args=[10], daemon=True).start()
        time.sleep(0.3)
        print("done")
    """
    assert output_of(tmp_path, BUSY_THREAD, program) == "done"


def test_calls_work_in_an_exit_handler(tmp_path: Path) -> None:
    first = "import atexit; atexit.register(lambda: print(sort_in_child()))"
    assert output_of(tmp_path, first, BUSY_THREAD, CHILD, "start_sorting(10)") == "[1.0, 2.0, 3.0]"


@pytest.mark.parametrize("use", ["lanesort.devices()", "sort_in_child()", "start_sorting(1 << 20)"])
def test_fork_after_use_is_refused(tmp_path: Path, use: str) -> None:
    output = output_of(tmp_path, BUSY_THREAD, CHILD, use, "report('fork')")
    assert output.startswith("refused:")
    assert "spawn" in output


def test_forked_child_exits_without_waiting_for_its_parents_calls(tmp_path: Path) -> None:
    program = """
        import os, sys

        start_sorting(1 << 20)
        if os.fork() == 0:
            sys.exit(7)
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert output_of(tmp_path, BUSY_THREAD, program) == "7"


def test_fork_before_use_works(tmp_path: Path) -> None:
    assert output_of(tmp_path, BUSY_THREAD, CHILD, "report('fork')") == "[1.0, 2.0, 3.0]"


def test_spawn_after_use_works(tmp_path: Path) -> None:
    program = "if __name__ == '__main__': sort_in_child(); report('spawn')"
    assert output_of(tmp_path, BUSY_THREAD, CHILD, program) == "[1.0, 2.0, 3.0]"


def test_without_a_driver_a_call_says_what_to_install(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("OCL_ICD_VENDORS", str(tmp_path))
    monkeypatch.delenv("OCL_ICD_FILENAMES", raising=False)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    program = """
        import lanesort

        try:
            lanesort.uniform(0)
        except NotImplementedError as error:
            print(error)
    """
    assert re.match("lanesort found no device. Install .*pocl-opencl-icd", output_of(tmp_path, program))


def test_without_the_opencl_loader_the_import_says_what_to_install(tmp_path: Path) -> None:
    program = """
        import sys

        class NoLoader:
            def find_spec(name, *rest):
                if name == "lanesort._core":
                    raise ImportError("libOpenCL.so.1: cannot open shared object file")

        sys.meta_path.insert(0, NoLoader)
        try:
            import lanesort
        except ImportError as error:
            print(error)
    """
    assert "apt install ocl-icd-libopencl1" in output_of(tmp_path, program)
