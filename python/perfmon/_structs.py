"""libpfm4's structs and Linux's perf_event_attr. A test compares them with the headers."""

from __future__ import annotations

import ctypes
from ctypes import c_char_p, c_int, c_size_t, c_uint, c_uint16, c_uint32, c_uint64
from typing import Any

from pmukit._c import fields, text


def _bits(kind: Any, names: str) -> list[Any]:
    """Bit fields, from "name name:width ..."."""
    pairs = (word.partition(":") for word in names.split())
    return [(name, kind, int(width or 1)) for name, _, width in pairs]


class _Info(ctypes.Structure):
    def __getattribute__(self, name: str) -> Any:
        value = super().__getattribute__(name)
        return text(value) if isinstance(value, bytes) else value

    @property
    def flags(self) -> Any:
        """libpfm4's bindings keep the bit fields under this name. Here both ways work."""
        return self


class pfm_pmu_info_t(_Info):
    _fields_ = fields(
        (c_char_p, "name desc"),
        (c_size_t, "size"),
        (c_int, "pmu type nevents first_event max_encoding num_cntrs num_fixed_cntrs"),
    ) + _bits(c_uint, "is_present is_dfl")


_ENTRY = fields((c_char_p, "name desc equiv"), (c_size_t, "size"), (c_uint64, "code"))


class pfm_event_info_t(_Info):
    _fields_ = (
        _ENTRY
        + fields((c_int, "pmu dtype idx nattrs reserved"))
        + _bits(c_uint, "is_precise is_speculative:2 support_hw_smpl")
    )


class pfm_event_attr_info_t(_Info):
    _fields_ = (
        _ENTRY
        + fields((c_int, "type idx ctrl"))
        + _bits(c_uint, "is_dfl is_precise is_speculative:2 support_hw_smpl support_no_mods")
        + fields((c_uint64, "dfl_val64"))
    )


class perf_event_attr(ctypes.Structure):
    """Linux's struct, up to config3. Change its fields as you would in C."""

    __slots__ = ()  # a misspelt field is an error
    _fields_ = (
        fields((c_uint32, "type size"), (c_uint64, "config sample_period sample_type read_format"))
        + _bits(
            c_uint64,
            """disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle
            mmap comm freq inherit_stat enable_on_exec task watermark precise_ip:2 mmap_data
            sample_id_all exclude_host exclude_guest exclude_callchain_kernel exclude_callchain_user
            mmap2 comm_exec use_clockid context_switch write_backward namespaces __reserved_1:35""",
        )
        + fields(
            (c_uint32, "wakeup_events bp_type"),
            (c_uint64, "config1 config2 branch_sample_type sample_regs_user"),
            (c_uint32, "sample_stack_user clockid"),
            (c_uint64, "sample_regs_intr"),
            (c_uint32, "aux_watermark"),
            (c_uint16, "sample_max_stack __reserved_2"),
            (c_uint32, "aux_sample_size __reserved_3"),
            (c_uint64, "sig_data config3"),
        )
    )

    def __init__(self, **values: int) -> None:
        super().__init__(**{"size": ctypes.sizeof(self), **values})


# The other members of the struct's unions.
for _alias, _field in dict(
    sample_freq="sample_period",
    wakeup_watermark="wakeup_events",
    bp_addr="config1",
    bp_len="config2",
).items():
    setattr(perf_event_attr, _alias, getattr(perf_event_attr, _field))
