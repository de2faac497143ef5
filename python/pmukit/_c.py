"""The C API as ctypes sees it, under its C names. A test compares this file with the headers."""

from __future__ import annotations

import ctypes
import operator
import os
from collections.abc import Sequence
from ctypes import c_char, c_char_p, c_double, c_int, c_size_t, c_void_p
from ctypes import c_int32 as i32
from ctypes import c_int64 as i64
from ctypes import c_uint32 as u32
from ctypes import c_uint64 as u64
from typing import Any

PMK_ERR_ARGUMENT, PMK_ERR_TOO_SMALL, PMK_ERR_UNSUPPORTED, PMK_ERR_PERMISSION = 1, 5, 6, 7
PMK_ERR_SYNTAX, PMK_ERR_ABSENT_PMU, PMK_ERR_NEEDS_MODIFIER, PMK_ERR_NO_FIT = 9, 11, 19, 20
PMK_ERR_UNKNOWN_METRIC = 21
PMK_CONTEXT_NO_ENVIRONMENT, PMK_CONTEXT_NO_PACKS = 1, 2
PMK_DIALECT_NATIVE = 0
PMK_MODIFIER_BOOLEAN, PMK_MODIFIER_PERF = 1, 2
PMK_SCAN_PMUS, PMK_SCAN_TRACEPOINTS = 1, 2
PMK_MAX_NAME, PMK_MAX_CODES = 1024, 4
PMK_ENCODE_ABSENT = 2
PMK_DECODE_NEAREST, PMK_DECODING_PARTIAL, PMK_DECODING_UNNAMED = 1, 1, 2
PMK_PLAN_ONE_PASS, PMK_PLAN_BARE = 1, 2
PMK_PLAN_SMT_ON, PMK_PLAN_SMT_OFF, PMK_PLAN_WATCHDOG_ON, PMK_PLAN_WATCHDOG_OFF = 8, 16, 32, 64
PMK_PLACED_LEADER, PMK_PLACED_FIXED, PMK_PLACED_REWRITTEN = 1, 2, 4
PMK_TARGET_THREAD, PMK_TARGET_PROCESS, PMK_TARGET_COMMAND = 0, 1, 2
PMK_TARGET_CPUS, PMK_TARGET_CGROUP = 3, 4
PMK_COUNT_CHILDREN, PMK_COUNT_PARTIAL, PMK_COUNT_ONE_PASS = 1, 2, 4
PMK_SAMPLE_CALL_CHAIN, PMK_SAMPLE_TASKS, PMK_SAMPLE_MONOTONIC = 1, 2, 4
PMK_RECORD_NONE, PMK_RECORD_EXEC, PMK_RECORD_EXACT = 0, 1, 2
PMK_METRICS_NO_PLAN, PMK_METRICS_NO_THRESHOLDS, PMK_METRICS_NO_HOST_CONSTANTS = 1, 2, 8
PMK_METRIC_NO_COUNT, PMK_METRIC_VALUE_DEFAULT_LATENCY = 1, 1
PMK_MAX_REGION_NAME = 4096
PMK_HOST_UNKNOWN = -(2**31)


def fields(*groups: tuple[Any, str]) -> list[tuple[str, Any]]:
    """Spells out (type, "name name ...") for a Structure's `_fields_`."""
    return [(name, kind) for kind, names in groups for name in names.split()]


class Sized(ctypes.Structure):
    """A struct that tells the library its size."""

    def __init__(self, **values: Any) -> None:
        super().__init__(size=ctypes.sizeof(self), **values)


def sized(*groups: tuple[Any, str]) -> list[tuple[str, Any]]:
    return fields((c_size_t, "size"), *groups)


class pmk_error(ctypes.Structure):
    _fields_ = fields(
        (c_int, "code system_error"), (c_size_t, "start length"), (c_char * 512, "message hint")
    )


class pmk_context_options(Sized):
    _fields_ = sized((c_char_p, "pmu cpuid host disabled_pmus cpuinfo"), (u64, "flags"))


class pmk_pmu_info(Sized):
    _fields_ = sized(
        (c_char_p, "name model known_as title arch kernel_pmu cpus"),
        (i64, "perf_type"),
        (u32, "kind flags"),
        (c_int, "event_count counters fixed_counters max_codes levels pfm4_id"),
    )


_ENTRY = sized((c_char_p, "name description alias_of"), (u64, "code"), (u32, "flags"))


class pmk_event_info(Sized):
    _fields_ = _ENTRY + fields((c_int, "umask_count modifier_count group_count"))


class pmk_umask_info(Sized):
    _fields_ = _ENTRY + fields((c_int, "group"))


class pmk_modifier_info(Sized):
    _fields_ = sized((c_char_p, "name description"), (u64, "min max"), (c_int, "flags id"))


class pmk_encode_options(Sized):
    _fields_ = sized((u32, "levels flags dialect reserved"))


class pmk_perf(ctypes.Structure):
    _fields_ = fields(
        (i64, "type"),
        (u64, "config config1 config2 config3 period"),
        (u32, "flags precise bp_type"),
        (i32, "cpu"),
    )


class pmk_encoding(ctypes.Structure):
    _fields_ = fields(
        (c_int, "pmu event"),
        (u32, "flags levels code_count registers"),
        (u64 * PMK_MAX_CODES, "codes"),
        (u64, "counters precise_counters"),
        (pmk_perf, "perf"),
        (c_double, "scale"),
        (c_char_p, "unit"),
        (u64 * 4, "reserved"),
        (c_char * PMK_MAX_NAME, "name"),
    )


class pmk_field_info(Sized):
    _fields_ = sized(
        (c_char_p, "register_name name description"), (u64, "mask value"), (c_int, "code")
    )


class pmk_decode_options(Sized):
    _fields_ = sized((c_char_p, "pmu"), (u32, "flags reserved"))


class pmk_decoding(ctypes.Structure):
    _fields_ = fields(
        (pmk_encoding, "encoding"), (u64 * PMK_MAX_CODES, "leftover"), (u32, "flags cost")
    )


class pmk_plan_options(Sized):
    _fields_ = sized(
        (u64, "unavailable"),
        (ctypes.POINTER(c_int), "groups"),
        (ctypes.POINTER(ctypes.c_ubyte), "conflict"),
        (ctypes.POINTER(c_char_p), "names"),
        (u64, "flags"),
        (ctypes.POINTER(ctypes.c_int64), "unavailable_registers"),
        (c_size_t, "unavailable_register_count"),
    )


class pmk_plan_info(Sized):
    _fields_ = sized((c_int, "pass_count least_passes placement_count"))


class pmk_placement(Sized):
    _fields_ = sized(
        (ctypes.POINTER(pmk_encoding), "encoding"),
        (c_int, "event pass pmu counter flags register_count"),
        (i64, "counter_address"),
        (c_char * 32, "counter_name"),
    )


class pmk_register_info(Sized):
    _fields_ = sized((i64, "address"), (u64, "value"), (c_char * 32, "name"))


class pmk_count_options(Sized):
    _fields_ = sized(
        (i32, "target pid"),
        (c_char_p, "cpus cgroup"),
        (ctypes.POINTER(c_int), "groups at_fault"),
        (u32, "levels flags"),
        (ctypes.POINTER(c_char_p), "cgroups"),
        (c_size_t, "cgroup_count"),
        (ctypes.POINTER(c_char_p), "filters"),
    )


class pmk_value(ctypes.Structure):
    _fields_ = fields(
        (u64, "count raw enabled_ns running_ns"),
        (c_double, "scale"),
        (c_char_p, "unit"),
        (u32, "state flags"),
        (u64 * 2, "reserved"),
    )


class pmk_counter_info(Sized):
    _fields_ = sized((c_char_p, "name"), (ctypes.POINTER(pmk_error), "error"), (c_int, "pass"))


class pmk_counters_info(Sized):
    _fields_ = sized((c_int, "event_count pass_count part_count missed_threads"))


class pmk_part_info(Sized):
    _fields_ = sized((i32, "cpu thread"), (c_char_p, "thread_name cgroup"))


class pmk_event_list_item(Sized):
    _fields_ = sized((c_char_p, "event label file"), (c_int, "line group"))


class pmk_sample_options(Sized):
    _fields_ = sized(
        (u64, "period frequency buffer_size"), (u32, "wakeup"), (i32, "signal"), (u64, "flags")
    )


class pmk_record(Sized):
    _fields_ = sized(
        (u32, "kind level"),
        (u64, "ip address time_ns period lost"),
        (i32, "pid tid cpu"),
        (u32, "depth"),
        (ctypes.POINTER(u64), "chain"),
        (c_char_p, "name"),
        (u64, "length offset"),
        (i32, "parent_pid parent_tid"),
        (u32, "flags kernel_depth"),
    )


class pmk_metric_info(Sized):
    _fields_ = sized(
        (c_char_p, "name"),
        (c_int, "pmu level"),
        (u32, "scope flags"),
        (c_double, "scale"),
        (c_char_p, "formula unit description groups parent threshold sample source note advice"),
    )


class pmk_constant(ctypes.Structure):
    _fields_ = fields((c_char_p, "name"), (c_double, "value"))


class pmk_metrics_options(Sized):
    _fields_ = sized(
        (ctypes.POINTER(pmk_constant), "constants"),
        (c_size_t, "constant_count"),
        (u32, "scope flags levels reserved"),
        (ctypes.POINTER(pmk_plan_options), "plan"),
    )


class pmk_metrics_info(Sized):
    _fields_ = sized(
        (c_int, "metric_count event_count pass_count constant_count"),
        (ctypes.POINTER(pmk_constant), "constants"),
        (c_void_p, "context"),
        (u32, "scope levels"),
    )


class pmk_metric_event(Sized):
    _fields_ = sized((c_char_p, "name unit"), (c_int, "pass group"))


class pmk_metric_value(ctypes.Structure):
    _fields_ = fields(
        (c_double, "value counted_percent"),
        (c_int, "state cause flagged"),
        (u32, "flags"),
        (u64 * 2, "reserved"),
    )


class pmk_cpu_info(Sized):
    _fields_ = sized((i32, "cpu core die package node first_thread"))


class pmk_host_info(Sized):
    _fields_ = sized(
        (i32, "flags paranoid smt nmi_watchdog cpu_count counters fixed_counters reserved"),
        (c_char * 256, "cpuid"),
        (c_char * 128, "cpu_name kernel"),
        (c_char * 1024, "online_cpus"),
    )


class pmk_obstacle(Sized):
    _fields_ = sized((c_char * 32, "name"), (c_char * 256, "message hint"))


# The result, then the arguments: i int, u uint32_t, q uint64_t, z size_t, s string,
# p other pointer, v void, and V a pmk_value itself.
SIGNATURES = {
    "pmk_version": "s:",
    "pmk_status_name": "s:i",
    "pmk_context_new": "i:ppp",
    "pmk_context_free": "v:p",
    "pmk_context_warning": "s:pz",
    "pmk_pmu_count": "i:p",
    "pmk_pmu_find": "i:pspp",
    "pmk_pmu_present": "i:pi",
    "pmk_pmu_get": "i:pip",
    "pmk_event_find": "i:psppp",
    "pmk_event_get": "i:piiip",
    "pmk_umask_get": "i:piiip",
    "pmk_modifier_get": "i:piiiip",
    "pmk_encode": "i:psppp",
    "pmk_encode_all": "i:psppzpp",
    "pmk_perf_attr": "i:ppz",
    "pmk_perf_from_attr": "i:pzp",
    "pmk_perf_string": "i:pppz",
    "pmk_field_get": "i:ppip",
    "pmk_decode": "i:ppzppzpp",
    "pmk_decode_perf": "i:ppppzpp",
    "pmk_plan_new": "i:ppzppp",
    "pmk_plan_free": "v:p",
    "pmk_plan_get": "i:pp",
    "pmk_placement_get": "i:pip",
    "pmk_register_get": "i:piip",
    "pmk_counters_open": "i:ppzppp",
    "pmk_counters_close": "v:p",
    "pmk_counters_start": "i:pp",
    "pmk_counters_stop": "i:pp",
    "pmk_counters_reset": "i:pp",
    "pmk_counters_read": "i:ppzp",
    "pmk_counters_lap": "i:ppzp",
    "pmk_counter_get": "i:pip",
    "pmk_counters_get": "i:pp",
    "pmk_part_get": "i:pip",
    "pmk_counters_split": "i:ppzp",
    "pmk_value_margin": "q:p",
    "pmk_value_difference": "V:pp",
    "pmk_value_add": "v:pp",
    "pmk_event_list_new": "i:pp",
    "pmk_event_list_free": "v:p",
    "pmk_event_list_add": "i:psp",
    "pmk_event_list_get": "i:pzp",
    "pmk_sampler_open": "i:pspppp",
    "pmk_sampler_close": "v:p",
    "pmk_sampler_counters": "p:p",
    "pmk_sampler_next": "i:ppp",
    "pmk_sampler_lost": "i:ppp",
    "pmk_sampler_wait": "i:pipp",
    "pmk_metric_next": "i:ppp",
    "pmk_metrics_new": "i:psppp",
    "pmk_metrics_free": "v:p",
    "pmk_metrics_get": "i:pp",
    "pmk_metrics_metric": "i:pip",
    "pmk_metrics_event": "i:pip",
    "pmk_metrics_match": "i:ppzpp",
    "pmk_metrics_evaluate": "i:ppppz",
    "pmk_metrics_explain": "i:pipp",
    "pmk_metrics_open": "i:pppp",
    "pmk_region_begin": "i:s",
    "pmk_region_end": "i:s",
    "pmk_regions_write": "i:p",
    "pmk_cpu_get": "i:pip",
    "pmk_host_get": "i:pp",
    "pmk_obstacle_get": "i:pip",
    "pmk_kernel_scan": "i:pup",
}


def declare(signatures: dict[str, str]) -> None:
    kinds: dict[str, Any] = dict(i=c_int, u=u32, q=u64, z=c_size_t, s=c_char_p, p=c_void_p)
    kinds.update(v=None, V=pmk_value)
    for name, signature in signatures.items():
        function = getattr(lib, name)
        function.restype = kinds[signature[0]]
        function.argtypes = [kinds[letter] for letter in signature[2:]]


def text(value: bytes) -> str:
    return value.decode("utf-8", "replace")


def optional_text(value: bytes | None) -> str | None:
    return None if value is None else text(value)


def string(value: str) -> bytes:
    """A C string. ctypes would silently end it at a null character."""
    if not isinstance(value, str):
        raise TypeError(f"expected a str, not {type(value).__name__}")
    if "\0" in value:
        raise ValueError(f"{value[:80]!r} has a null character")
    return os.fsencode(value)


def strings(values: Sequence[str | None]) -> ctypes.Array[c_char_p]:
    return (c_char_p * len(values))(*(None if each is None else string(each) for each in values))


def number(value: int, what: str, low: int = 0, high: int = 2**64 - 1) -> int:
    """A C integer. ctypes would silently drop the bits that do not fit."""
    if not low <= operator.index(value) <= high:
        raise ValueError(f"{what} must be from {low} to {high}, not {value}")
    return operator.index(value)


try:
    lib = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "engine.so.0"), use_errno=True)
except OSError as cause:
    raise ImportError(f"{cause}. From a checkout, install pmukit with `pip install .`") from None
declare(SIGNATURES)
