"""libpfm.so.3 through ctypes. The structs follow libpfm 3's ABI, not our headers."""

import ctypes as c
import os
import re
from unittest import mock

from support import BUILD, environment

PATH = BUILD / "lib" / "libpfm.so.3"

(NOTSUPP, INVAL, NOINIT, NOTFOUND, NOASSIGN, FULL) = range(-1, -7, -1)
(FEATCOMB, EVTSET, EVTINCOMP, TOOMANY, IRRTOOBIG) = range(-9, -14, -1)
(BADHOST, UMASK) = (-19, -22)
USER = 8

uchar, uint, ulong, u64 = c.c_ubyte, c.c_uint, c.c_ulong, c.c_uint64


def struct(**members):
    return type("Struct", (c.Structure,), {"_fields_": list(members.items())})


def alike(kind, names):
    return dict.fromkeys(names.split(), kind)


Regmask = struct(bits=ulong * (64 // c.sizeof(ulong)))
Event = struct(
    event=uint, plm=uint, flags=ulong, unit_masks=uint * 48, num_masks=uint, reserved=ulong * 2
)
Register = struct(reg_value=u64, reg_addr=u64, reg_num=uint, reg_reserved1=uint, reg_alt_addr=ulong)
Input = struct(
    **alike(uint, "pfp_event_count pfp_dfl_plm pfp_flags reserved1"),
    pfp_events=Event * 512,
    pfp_unavail_pmcs=Regmask,
    reserved=ulong * 6,
)
Output = struct(
    **alike(uint, "pfp_pmc_count pfp_pmd_count"),
    **alike(Register * 512, "pfp_pmcs pfp_pmds"),
    reserved=ulong * 7,
)

X86Counter = struct(cnt_mask=uint, flags=uint)
Ranges = struct(
    rr_nbr_used=uint, rr_infos=struct(rr_soff=ulong, rr_eoff=ulong) * 4, rr_br=Register * 8
)


def itanium_input(x, btb, ranges):
    ear = struct(ear_used=uchar, **alike(uint, "ear_mode ear_ism ear_plm"), ear_umask=ulong)
    members = {
        "counters": struct(**alike(uint, "flags thres ism")) * 4,
        "flags": ulong,
        **alike(struct(opcm_used=uchar, pmc_val=ulong), "pmc8 pmc9"),
        **alike(ear, "iear dear"),
        "btb": struct(**{f"btb_{name}": uchar for name in btb.split()}, btb_plm=uint),
        **alike(ranges, "drange irange"),
    }
    return struct(**{f"pfp_{x}_{name}": kind for name, kind in members.items()}, reserved=ulong * 1)


BOUNDS = {"rr_plm": uint, "rr_start": ulong, "rr_end": ulong}
MODEL_INPUT = {
    "amd64": struct(
        pfp_amd64_counters=X86Counter * 6,
        **alike(uint, "flags reserved1"),
        **alike(struct(maxcnt=uint, options=uint), "ibsfetch ibsop"),
        reserved2=u64,
    ),
    "i386_p6": struct(pfp_i386_p6_counters=X86Counter * 2, reserved=u64 * 4),
    "ita": itanium_input(
        "ita",
        "used tar tac bac tm ptm ppm",
        struct(
            rr_used=uchar,
            **alike(uint, "rr_flags rr_nbr_used"),
            rr_limits=struct(rr_flags=uint, **BOUNDS) * 4,
        ),
    ),
    "ita2": itanium_input(
        "ita2",
        "used ds tm ptm ppm brt",
        struct(rr_flags=uint, rr_limits=struct(**BOUNDS) * 4, rr_used=uchar),
    ),
    "mont": struct(
        pfp_mont_counters=struct(flags=uint, thres=uint) * 12,
        **alike(
            struct(ear_used=uchar, ear_mode=uint, ear_plm=uint, ear_umask=ulong),
            "pfp_mont_iear pfp_mont_dear",
        ),
        pfp_mont_etb=struct(
            etb_used=uchar, etb_plm=uint, **alike(uchar, "etb_tm etb_ptm etb_ppm etb_brt")
        ),
        reserved=ulong * 8,
    ),
}
MODEL_OUTPUT = {
    "amd64": struct(ibsfetch_base=uint, ibsop_base=uint, reserved=u64 * 7),
    "i386_p6": struct(reserved=u64 * 8),
    "ita": struct(pfp_ita_drange=Ranges, pfp_ita_irange=Ranges, reserved=ulong * 6),
    "ita2": struct(pfp_ita2_drange=Ranges, pfp_ita2_irange=Ranges, reserved=ulong * 6),
    "mont": struct(reserved=ulong * 8),
}

# The value of LIBPFM_FORCE_PMU, and the prefix of the model's structs.
MODELS = {
    "gen_ia64": ("1", "mont"),
    "itanium": ("2", "ita"),
    "itanium2": ("3", "ita2"),
    "montecito": ("4", "mont"),
    "amd64_k8": ("16,15,65,2", "amd64"),
    "i386_p6": ("32", "i386_p6"),
    "i386_pm": ("35", "i386_p6"),
    "i386_ppro": ("37", "i386_p6"),
    "i386_pii": ("38", "i386_p6"),
}
K8_REVISIONS = {"B": "4,0", "C": "4,8", "D": "20,0", "E": "33,2", "F": "65,2", "G": "104,1"}

lib = c.CDLL(str(PATH))
lib.pfm_strerror.restype = c.c_char_p


def initialize(**variables):
    with mock.patch.dict(os.environ, environment(**variables), clear=True):
        return lib.pfm_initialize()


def select(model, revision=None):
    forced = f"16,15,{K8_REVISIONS[revision]}" if revision else MODELS[model][0]
    assert initialize(LIBPFM_FORCE_PMU=forced) == 0


def get(function, *arguments, kind=uint):
    """What a call writes through its last argument; or its error, which is negative."""
    result = kind()
    return getattr(lib, function)(*arguments, c.byref(result)) or getattr(result, "value", result)


def text(function, *arguments, size=8192):
    buffer = c.create_string_buffer(size)
    return getattr(lib, function)(*arguments, buffer, c.c_size_t(size)) or buffer.value.decode()


def numbers(function, *arguments):
    mask = int.from_bytes(bytes(get(function, *arguments, kind=Regmask)), "little")
    return [n for n in range(mask.bit_length()) if mask >> n & 1]


def find(name):
    return get("pfm_find_full_event", name.encode(), kind=Event)


def set_member(target, path, value):
    *steps, last = re.findall(r"\w+", path)
    for step in steps:
        target = target[int(step)] if step.isdigit() else getattr(target, step)
    setattr(target, last, value)


def rows(registers, count):
    return [[r.reg_num, r.reg_addr, r.reg_value, r.reg_alt_addr] for r in registers[:count]]


def read_ranges(prefix, output, model_out):
    found = {}
    for side in ("irange", "drange"):
        ranges = getattr(model_out, f"pfp_{prefix}_{side}", None)
        if ranges and ranges.rr_nbr_used:
            found[side] = {
                "rr_nbr_used": ranges.rr_nbr_used,
                "rr_infos": [[info.rr_soff, info.rr_eoff] for info in ranges.rr_infos],
                "rr_br": rows(ranges.rr_br, ranges.rr_nbr_used),
            }
    if prefix == "ita2" and "irange" in found:
        found["irange"]["fine"] = lib.pfm_ita2_irange_is_fine(c.byref(output), c.byref(model_out))
    return found


def dispatch(events, prefix=None, model_in=None, model_out=False, plm=USER, flags=0, unavail=()):
    """Takes names or Events, and `model_in` by member paths. Answers in the recordings' form."""
    request, output = Input(len(events), plm, flags), Output()
    for i, event in enumerate(events):
        request.pfp_events[i] = find(event) if isinstance(event, str) else event
    request.pfp_unavail_pmcs = Regmask.from_buffer_copy(
        sum(1 << n for n in set(unavail)).to_bytes(64, "little")
    )
    parameters = None if model_in is None else MODEL_INPUT[prefix]()
    for path, value in (model_in or {}).items():
        set_member(parameters, path, value)
    results = MODEL_OUTPUT[prefix]() if model_out else None
    pointers = [it and c.byref(it) for it in (request, parameters, output, results)]
    status = lib.pfm_dispatch_events(*pointers)
    if status:
        return {"rc": status, "pmcs": [], "pmds": []}
    pmds = rows(output.pfp_pmds, output.pfp_pmd_count)
    assert not any(value for _, _, value, _ in pmds)
    return {
        "rc": 0,
        "pmcs": rows(output.pfp_pmcs, output.pfp_pmc_count),
        "pmds": [[number, address, alt] for number, address, _, alt in pmds],
        **read_ranges(prefix, output, results),
    }


def values(answer):
    """The PMCs of a dispatch that succeeded, as pairs of number and value."""
    assert answer["rc"] == 0
    return [(number, value) for number, _, value, _ in answer["pmcs"]]
