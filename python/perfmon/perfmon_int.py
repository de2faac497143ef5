"""libpfm4's functions, structs and constants, without the classes that are built on them."""

# ruff: noqa: F403
from ._calls import Error as Error
from ._calls import libpfmError as libpfmError
from ._calls import perf_event_open as perf_event_open
from ._calls import pfm_find_event as pfm_find_event
from ._calls import pfm_get_event_attr_info as pfm_get_event_attr_info
from ._calls import pfm_get_event_info as pfm_get_event_info
from ._calls import pfm_get_event_next as pfm_get_event_next
from ._calls import pfm_get_perf_event_encoding as pfm_get_perf_event_encoding
from ._calls import pfm_get_pmu_info as pfm_get_pmu_info
from ._calls import pfm_get_version as pfm_get_version
from ._calls import pfm_initialize as pfm_initialize
from ._calls import pfm_strerror as pfm_strerror
from ._calls import pfm_terminate as pfm_terminate
from ._constants import *
from ._linux import *
from ._structs import perf_event_attr as perf_event_attr
from ._structs import pfm_event_attr_info_t as pfm_event_attr_info_t
from ._structs import pfm_event_info_t as pfm_event_info_t
from ._structs import pfm_pmu_info_t as pfm_pmu_info_t
