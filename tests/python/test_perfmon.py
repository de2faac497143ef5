"""libpfm4's Python interface."""

import errno
import os
import struct
import sys

import pytest
from faults import PAGES, about, touch
from support import BUILD, run

FAULTS, CLOCK = "PERF_COUNT_SW_PAGE_FAULTS:u", "PERF_COUNT_SW_TASK_CLOCK:u"


def number(data):
    return struct.unpack("Q", data)[0]


def test_a_script_in_libpfm4s_style(perfmon):
    script = """
from perfmon import *
status, attr = pfm_get_perf_event_encoding("L2_RQSTS:MISS:period=9", PFM_PLM3, None, None)
print(status, attr.type, hex(attr.config), attr.sample_period, attr.exclude_kernel)
print([pmu.info.name for pmu in System().pmus if pmu.info.flags.is_present])
"""
    variables = {"PYTHONPATH": BUILD / "python", "LIBPFM_FORCE_PMU": "skl"}
    result = run(sys.executable, "-Bc", script, env=variables)
    assert result.stdout == "0 4 0x3f24 9 1\n['skl']\n", result.stderr


def test_the_system_has_every_pmu(perfmon):
    system = perfmon.System()
    assert system.ncpus == os.sysconf("SC_NPROCESSORS_ONLN")
    assert len(system.pmus) > 670
    assert {"skl", "power9", "perf"} <= {pmu.info.name for pmu in system.pmus}


def test_walking_a_pmu(perfmon):
    pmu = perfmon.PMU(perfmon.PFM_PMU_INTEL_SLM)
    assert (pmu.info.name, pmu.info.type) == ("slm", perfmon.PFM_PMU_TYPE_CORE)
    events = {event.info.name: event for event in pmu.events()}
    assert len(events) == pmu.info.nevents
    event = events["INST_RETIRED"]
    assert (event.info.code, event.info.pmu, event.info.equiv) == (0xC0, pmu.info.pmu, None)
    kinds = {attr.name: attr.type for attr in event.attrs()}
    assert kinds["ANY_P"] == perfmon.PFM_ATTR_UMASK
    assert kinds["period"] == perfmon.PFM_ATTR_MOD_INTEGER
    status, info = perfmon.pfm_get_event_info(event.info.idx, perfmon.PFM_OS_NONE)
    assert status == perfmon.PFM_SUCCESS and 0 < info.nattrs < event.info.nattrs


def test_failures_raise(perfmon, pmukit):
    with pytest.raises(perfmon.Error) as caught:
        perfmon.pfm_get_pmu_info(perfmon.PFM_PMU_NONE)
    assert caught.value.args == (perfmon.PFM_ERR_NOTSUPP, "not supported")
    with pytest.raises(perfmon.Error) as caught:
        perfmon.PerThreadSession(0, ["PERF_COUNT_SW_TASK_CLOK"])
    assert caught.value.args[0] == perfmon.PFM_ERR_NOTFOUND
    assert isinstance(caught.value.__cause__, pmukit.EventError)
    with pytest.raises(AttributeError):
        perfmon.perf_event_attr().disbled = 1


def test_opening_by_hand(perfmon, counting):
    _, attr = perfmon.pfm_get_perf_event_encoding(FAULTS, perfmon.PFM_PLM3, None, None)
    attr.read_format = perfmon.PERF_FORMAT_TOTAL_TIME_ENABLED
    descriptor = perfmon.perf_event_open(attr, 0, -1, -1, 0)
    touch()
    count, enabled = struct.unpack("QQ", os.read(descriptor, 16))
    os.close(descriptor)
    assert about(count) and enabled > 0
    with pytest.raises(OSError) as caught:
        perfmon.perf_event_open(attr, 0, -1, 9999, 0)
    assert caught.value.errno == errno.EBADF


def test_a_thread_session(perfmon, counting, no_garbage):
    before = os.listdir("/proc/self/fd")
    session = perfmon.PerThreadSession(os.getpid(), [CLOCK, FAULTS])
    touch()
    session.start()
    touch()
    assert about(number(session.read(1))) and number(session.read(0)) > 10 * PAGES
    with pytest.raises(IndexError):
        session.read(2)
    del session
    assert os.listdir("/proc/self/fd") == before


def test_a_system_wide_session_reads_by_cpu_number(perfmon, privileged):
    allowed = os.sched_getaffinity(0)
    cpu = max(allowed)
    session = perfmon.SystemWideSession([cpu], [CLOCK, FAULTS])
    session.start()
    os.sched_setaffinity(0, [cpu])
    try:
        touch()
    finally:
        os.sched_setaffinity(0, allowed)
    assert number(session.read(cpu, 1)) >= PAGES
    with pytest.raises(ValueError, match="not among"):
        session.read(cpu + 1, 0)


def test_the_modules_and_names_that_libpfm4s_scripts_import(perfmon, counting):
    from perfmon import perfmon_int, pmu, session

    assert (pmu.System, session.Session) == (perfmon.System, perfmon.Session)
    assert perfmon_int.pfm_get_pmu_info is perfmon.pfm_get_pmu_info
    assert perfmon_int.libpfmError is perfmon.libpfmError is perfmon.Error
    assert perfmon.System.os == perfmon_int.PFM_OS_PERF_EVENT_EXT
    bare = perfmon.Session([FAULTS])
    assert bare.events[0].config == perfmon.PERF_COUNT_SW_PAGE_FAULTS
    assert bare.system.ncpus == os.cpu_count()
    for keyword in "events", "names":
        thread = perfmon.PerThreadSession(0, **{keyword: [FAULTS]})
        thread.start()
        touch()
        assert about(number(thread.read(0)))
    assert perfmon.SystemWideSession(cpus=[0], events=[CLOCK]).event_names == [CLOCK]


def test_terminating_and_starting_again(perfmon):
    perfmon.pfm_terminate()
    try:
        with pytest.raises(perfmon.libpfmError) as caught:
            perfmon.pfm_get_perf_event_encoding(CLOCK, perfmon.PFM_PLM3)
    finally:
        perfmon.pfm_initialize()
    assert caught.value.args[0] == perfmon.PFM_ERR_NOINIT
    assert perfmon.pfm_get_perf_event_encoding(CLOCK, perfmon.PFM_PLM3)[0] == perfmon.PFM_SUCCESS
