"""The lock of a results folder on a disk without `flock`."""

import subprocess
import sys

import pytest

RUN = """
import errno, fcntl, pathlib, socket, sys

def flock(*_):
    raise OSError(getattr(errno, sys.argv[1]), "no locks here")

from geodetect.sweep import lock
fcntl.flock, lock._LEASE_SECONDS, socket.gethostname = flock, 2, lambda: sys.argv[2]
lock.lock_until_exit(pathlib.Path("store"), pathlib.Path("results"))
print("locked", flush=True)
sys.stdin.read()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no flock to take away")
@pytest.mark.parametrize(("error", "next_host"), [("ENOSYS", "first"), ("ENOLCK", "second")])
def test_a_live_run_keeps_others_out_and_a_killed_one_does_not(tmp_path, error, next_host):
    def attempt():
        command = [sys.executable, "-c", RUN, error, next_host]
        return subprocess.run(command, cwd=tmp_path, input="", capture_output=True, text=True)

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", RUN, error, "first"], cwd=tmp_path, **pipes
    ) as run:
        assert run.stdout.readline() == "locked\n"
        assert "another run is writing to results" in attempt().stderr
        run.kill()
    assert attempt().stdout == "locked\n"
    assert not (tmp_path / "store" / "lease").exists()
