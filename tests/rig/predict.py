"""What an event must count on the rig if every bit of its encoding reaches the hardware."""

import re

from x86rig import FRACTIONS, MODELS, rate

# Linux's codes for the fixed counters, and the code that each of them counts as.
FIXED = {0x100: 0xC0, 0x200: 0x3C, 0x500: 0x73, 0x600: 0x19C, 0x700: 0x2C2}
SAME_EVENT = {
    "icl": {0x1A4: 0x400},
    "glc": {0x1A4: 0x400, 0x13C: 0x300},
    "rwc": {0x1A4: 0x400, 0x13C: 0x300},
    "grt": {0x13C: 0x300},
}
SECOND_OFFCORE = {"glc": (0x12B, 0x12A), "rwc": (0x12B, 0x12A)}
SECOND_OFFCORE |= {design: (0x2B7, 0x1B7) for design in ("slm", "grt")}
SECOND_OFFCORE |= {design: (0x1BB, 0x1B7) for design in ("snb", "skl", "icl")}
GENERIC = {
    "zen": {0: 0x76, 1: 0xC0, 4: 0xC2, 5: 0xC3},
    "intel": {0: 0x3C, 1: 0xC0, 4: 0xC4, 5: 0xC5},
}
ANY_THREAD = 1 << 21
CORES = {
    "cpu": ("cpu", 2),
    "cpu_core": ("cpu", 1),
    "cpu_atom": ("atom", 1),
}  # the unit, and its CPUs


def settings(model):
    return dict(setting.split("=") for setting in MODELS[model][3:])


def unit_of(model, kernel_pmu):
    """The simulation's name for one of the kernel's PMUs, or None if it does not count there."""
    if kernel_pmu in CORES:
        return CORES[kernel_pmu][0]
    box = re.fullmatch(r"(?:uncore|amd)_([a-z0-9]+?)(_\d+)?", kernel_pmu or "")
    return box[1] if box and "uncore" in settings(model) else None


def _core_rate(design, unit, config, extra):
    if design == "zen":
        return rate(unit, config)
    if config & 0xFF == 0 and config >> 8 in range(0x80, 0x88):
        return rate(unit, 0x400) * FRACTIONS[config >> 8 & 7] / 255
    second, first = SECOND_OFFCORE[design]
    if config & 0xFFFF == second:
        config ^= second ^ first
    code = config & ~ANY_THREAD
    code = FIXED.get(code) or SAME_EVENT.get(design, {}).get(config, code)
    return rate(unit, code | config & ANY_THREAD, extra)


def _with_l3_defaults(model, config):
    """Where an event of AMD's L3 chooses no slice or thread, Linux chooses them all."""
    if int(MODELS[model][0]) == 0x17:
        return config | sum(mask for mask in (0xF << 48, 0xFF << 56) if not config & mask)
    return config if config & 3 << 56 else config | 3 << 56 | 3 << 46


def _kernel_pmu(perf):
    return perf["kernel_pmu"] or "cpu"


def per_tick(model, perf):
    """What one counter gains in a tick. `perf` is as in `pmukit encode --json`."""
    unit, config, extra = (
        unit_of(model, _kernel_pmu(perf)),
        int(perf["config"], 16),
        int(perf["config1"], 16),
    )
    if _kernel_pmu(perf) not in CORES:
        return rate(unit, _with_l3_defaults(model, config) if unit == "l3" else config, extra)
    design = "grt" if unit == "atom" else settings(model)["design"]
    if perf["type"] == 0:
        config = GENERIC["zen" if design == "zen" else "intel"][config & 0xFFFFFFFF]
    return _core_rate(design, unit, config, extra)


def count(model, encodings, user, kernel):
    """The count of one event name, after so many ticks on each CPU of a machine with two."""
    total = 0
    for perf in encodings:
        ticks = user * (not perf["exclude_user"]) + kernel * (not perf["exclude_kernel"])
        total += per_tick(model, perf) * ticks * CORES.get(_kernel_pmu(perf), ("", 2))[1]
    return round(total)
