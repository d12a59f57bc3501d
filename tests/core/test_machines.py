"""Shared disks, read-only installs, containers and schedulers."""

import os
import subprocess
import sys

import psutil
import pytest

import geodetect as gd
from geodetect.core import memory

KERNEL = """
from geodetect.core.jit import kernel

@kernel
def double(x):
    return x + x
"""
# Two saves that both read the index before either writes it, and finish in opposite orders.
RACE = """
import numba
from numba.core.caching import IndexDataCacheFile as Index
from mine import double

writes = []
save_index, save_data = Index._save_index, Index._save_data
Index._save_index = lambda *given: writes.append(lambda: save_index(*given))
Index._save_data = lambda *given: writes.append(lambda: save_data(*given))
double(1), double(1.5)
first_index, first_data, second_index, second_data = writes
first_index(), second_index(), second_data(), first_data()
"""
USE = "from mine import double; print(double(1.25), double(2), len(double.stats.cache_hits))"


def python(folder, code, **variables):
    (folder / "mine.py").write_text(KERNEL)
    environment = os.environ | {"NUMBA_CACHE_DIR": ""} | variables
    options = {"cwd": folder, "env": environment, "capture_output": True, "text": True}
    done = subprocess.run([sys.executable, "-c", code], **options)
    assert done.returncode == 0, done.stderr
    return done


def test_simultaneous_saves_keep_each_signature_its_own_code(tmp_path):
    python(tmp_path, RACE)
    assert python(tmp_path, USE).stdout == "2.5 4 2\n"


@pytest.mark.skipif(sys.platform != "linux", reason="blocks Linux's folder for caches")
def test_kernels_run_with_no_folder_to_keep_them_in(tmp_path):
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # a file in the folder's place stops root too
    done = python(tmp_path, USE, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert done.stdout == "2.5 4 0\n"
    assert "set NUMBA_CACHE_DIR" in done.stderr


@pytest.mark.parametrize(
    ("listing", "files"),
    [
        ("0::/", {"memory.max": 5000}),
        ("0::/job/step", {"job/memory.max": 5000, "job/step/memory.max": "max"}),
        ("5:cpu:/a\n4:memory:/docker/abc\n0::/", {"memory/memory.limit_in_bytes": 5000}),
    ],
)
def test_the_limit_of_a_container_or_of_an_enclosing_job_is_found(tmp_path, listing, files):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": listing}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert list(memory._control_groups(tmp_path)) == [5000]


@pytest.mark.parametrize(
    "request_", [{"MEM_PER_NODE": "500"}, {"MEM_PER_CPU": "250", "CPUS_ON_NODE": "2"}]
)
def test_a_graph_too_large_for_the_job_is_refused(monkeypatch, request_):
    for name, value in request_.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    with pytest.raises(gd.InputError, match=r"allows 0\.5 GB"):
        gd.PlantedModel(n=3 * 10**7, k=0).sample(seed=1)


@pytest.mark.skipif(sys.platform != "linux", reason="caps the memory in Linux's way")
def test_ulimit_is_a_limit(tmp_path):
    code = "from resource import *; setrlimit(RLIMIT_DATA, (10**9, 10**9))\n"
    code += "from geodetect.core.memory import memory_limit; print(memory_limit())"
    assert int(python(tmp_path, code).stdout) == 10**9


def test_without_the_unix_interfaces_the_limit_is_the_machines(monkeypatch, tmp_path):
    monkeypatch.setattr(memory, "Path", lambda _: tmp_path)
    monkeypatch.setattr(memory, "os", type("Windows", (), {"name": "nt", "environ": {}}))
    monkeypatch.setitem(sys.modules, "resource", None)
    assert memory.memory_limit() == psutil.virtual_memory().total
