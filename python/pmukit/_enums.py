"""The C API's enums and flags. The headers say what each member means."""

from enum import IntEnum, IntFlag


class Level(IntFlag):
    """Privilege levels: PMK_LEVEL_*."""

    KERNEL = 1 << 0
    RING1 = 1 << 1
    RING2 = 1 << 2
    USER = 1 << 3
    HYPERVISOR = 1 << 4


class PmuKind(IntEnum):
    """What a PMU counts for: PMK_KIND_*."""

    CORE = 0
    UNCORE = 1
    OS = 2


class PmuFlag(IntFlag):
    """Facts about a PMU: PMK_PMU_*."""

    PRESENT = 1 << 0
    REAL = 1 << 1
    GENERIC = 1 << 2
    ARCHITECTURAL = 1 << 3
    DEPRECATED = 1 << 4
    FROM_PACK = 1 << 5
    FROM_KERNEL = 1 << 6


class EventFlag(IntFlag):
    """Facts about an event or a unit mask: PMK_EVENT_*."""

    PRECISE = 1 << 0
    HW_SAMPLING = 1 << 1
    SPECULATIVE = 1 << 2
    NOT_SPECULATIVE = 1 << 3
    DEPRECATED = 1 << 4
    EXPERIMENTAL = 1 << 5
    SYNONYM = 1 << 6
    DEFAULT = 1 << 7
    NEEDS_UMASK = 1 << 8
    ALONE = 1 << 9
    SOLO = 1 << 10
    VENDOR = 1 << 11
    TRACEPOINT = 1 << 12
    NO_MODIFIERS = 1 << 13
    REFUSED = 1 << 14
    OPTIONAL = 1 << 15
    SPELLED_OUT = 1 << 28


class PerfFlag(IntFlag):
    """The one-bit fields of perf_event_attr that a string can set: PMK_PERF_*."""

    PINNED = 1 << 2
    EXCLUSIVE = 1 << 3
    EXCLUDE_USER = 1 << 4
    EXCLUDE_KERNEL = 1 << 5
    EXCLUDE_HV = 1 << 6
    EXCLUDE_IDLE = 1 << 7
    FREQ = 1 << 10
    EXCLUDE_HOST = 1 << 19
    EXCLUDE_GUEST = 1 << 20


class ValueState(IntEnum):
    """Whether an event was counted: PMK_VALUE_*."""

    COUNTED = 0
    NOT_COUNTED = 1
    NOT_SUPPORTED = 2
    NOT_PERMITTED = 3
    ABSENT = 4


class ValueFlag(IntFlag):
    """Remarks on a count: PMK_VALUE_*."""

    SCALED = 1 << 0
    USER_ONLY = 1 << 1
    MACHINE = 1 << 2
    SOME_CORES = 1 << 3
    USER_READ = 1 << 4
    UNCERTAIN = 1 << 5
    INCOMPLETE = 1 << 6
    SNAPSHOT = 1 << 7
    SOME_PACKAGES = 1 << 8
    WALL_TIME = 1 << 9
    PER_CORE = 1 << 10


class HostFlag(IntFlag):
    """Facts about a machine: PMK_HOST_*."""

    RECORDED = 1 << 0
    ASSUMED = 1 << 1
    GUEST = 1 << 2
    CORE_PMU = 1 << 3
    PRIVILEGED = 1 << 4


class Scope(IntEnum):
    """How much of the machine some counts cover: PMK_SCOPE_*."""

    THREAD = 0
    CORE = 1
    PACKAGE = 2
    MACHINE = 3
    UNKNOWN = 4


class MetricFlag(IntFlag):
    """Facts about a metric: PMK_METRIC_*."""

    PORTABLE = 1 << 0
    CORRECTED = 1 << 1
    OUR_THRESHOLD = 1 << 2
    SPELLED_OUT = 1 << 3
    USER = 1 << 4
    MACHINE = 1 << 5


class RecordKind(IntEnum):
    """What a sampler's record tells: PMK_RECORD_*."""

    SAMPLE = 1
    LOST = 2
    THROTTLED = 3
    MMAP = 4
    COMM = 5
    FORK = 6
    EXIT = 7


class Wakeup(IntEnum):
    """Why a sampler's wait ended: PMK_WAKEUP_*."""

    NONE = 0
    RECORDS = 1
    ENDED = 2
