"""A command may end while a background thread is still running the model."""

import subprocess
import sys

PROGRAM = """
import threading, time
from gateway.memory.index.local_model import native_call

began = threading.Event()

def work():
    while True:
        with native_call():
            print("in")
            began.set()
            time.sleep(0.3)
            print("out")

threading.Thread(target=work, daemon=True).start()
began.wait()
"""


def test_the_exit_waits_for_the_running_call_and_lets_no_other_begin():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True)
    assert (done.stdout.split()[-2:], done.stderr) == (["in", "out"], "")
