"""The compatibility libraries in a process that forks, or that unloads them."""

import json
import sys

import pytest
from support import BUILD, FOREIGN, pmukit, run

STARTS = {
    "libpfm.so.4": "pfm_initialize",
    "libpfm.so.3": "pfm_initialize",
    "libpmc.so.1": "pmc_get_num_counters",
}
CPU = "GenuineIntel-6-FE"
LOAD = """
import _ctypes, ctypes, os, signal, sys, threading
def start():
    library = ctypes.CDLL(sys.argv[1])
    assert getattr(library, sys.argv[2])() >= 0
    return library
"""
FORK = """
library = start()
done = False
def restart():
    while not done:
        if sys.argv[1].endswith("4"):
            library.pfm_terminate()
        getattr(library, sys.argv[2])()
thread = threading.Thread(target=restart)
thread.start()
statuses = set()
for _ in range(40):
    if not (child := os.fork()):
        signal.alarm(20)
        os._exit(getattr(library, sys.argv[2])() < 0)
    statuses.add(os.waitpid(child, 0)[1])
    if statuses != {0}:
        break
done = True
print(statuses)
"""
UNLOAD = """
def mappings():
    return open("/proc/self/maps").read().count(".pack")
for _ in range(3):
    library = start()
    print(mappings(), end=" ")
    _ctypes.dlclose(library._handle)
print(mappings())
"""


def in_python(script, library, **env):
    path = BUILD / "lib" / library
    if not path.exists():
        pytest.skip("needs the compatibility libraries")
    env = {**FOREIGN, "PMUKIT_CPUID": CPU, **env}
    result = run(sys.executable, "-c", LOAD + script, path, STARTS[library], env=env)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


@pytest.mark.parametrize("library", STARTS)
def test_a_child_can_start_a_library_that_another_thread_was_starting(library):
    assert in_python(FORK, library) == "{0}"


@pytest.mark.parametrize("library", STARTS)
def test_unloading_unmaps_the_packs(library, tmp_path):
    if not (BUILD / "bin" / "pmukit").exists():
        pytest.skip("needs the command, to make a pack")
    event = {"EventName": "WIDGETS.BLUE", "EventCode": "0xA7", "UMask": "0x1C", "Counter": "0,1"}
    source = tmp_path / "zed_core.json"
    source.write_text(json.dumps({"Header": {"Info": "invented"}, "Events": [event]}))
    env = {"PMUKIT_DATA": tmp_path / "packs"}
    assert pmukit("import", "--cpuid", CPU, "--pmu", "zed", source, env=env).returncode == 0
    assert in_python(UNLOAD, library, **env) == "1 1 1 0"
