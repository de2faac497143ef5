"""From register values or a perf_event_attr back to event strings."""

from __future__ import annotations

from collections.abc import Iterable
from ctypes import byref, c_size_t, c_uint64
from dataclasses import dataclass

from . import _c
from ._c import lib
from ._context import Context, choose
from ._encode import Encoding, Perf, encoding_from_c
from ._errors import call


@dataclass(frozen=True)
class Decoding:
    """A string that gives the bits, and what it encodes to."""

    encoding: Encoding
    exact: bool
    """False if the string lacks the bits in `leftover`."""
    leftover: tuple[int, ...]
    """For each code, or for config and config1 to config3."""
    unnamed: bool
    """The unit mask has no name, so the string gives a number."""

    @property
    def name(self) -> str:
        return self.encoding.name


def decode(
    bits: int | Iterable[int] | Perf | bytes,
    *,
    nearest: bool = False,
    limit: int = 64,
    pmu: str | None = None,
    context: Context | None = None,
) -> list[Decoding]:
    """Up to `limit` strings for one event's bits, the best first. With none, it raises EventError.

    `bits` is its register values as in `Encoding.codes`, a Perf, or a whole perf_event_attr. With
    `nearest`, strings that lack some of the bits take the place of a refusal.
    """
    context, count = choose(context, pmu), c_size_t()
    options = _c.pmk_decode_options(flags=_c.PMK_DECODE_NEAREST if nearest else 0)
    raws = (_c.pmk_decoding * _c.number(limit, "limit", 1, 10000))()
    rest = byref(options), raws, limit, byref(count)
    if isinstance(bits, (bytes, bytearray, memoryview)):
        bits = Perf.from_attr(bits)
    if isinstance(bits, Perf):
        words = _c.PMK_MAX_CODES
        call(lib.pmk_decode_perf, context._handle, byref(bits._to_c()), *rest)
    else:
        given = bits if isinstance(bits, Iterable) else [bits]
        codes = [_c.number(code, "a register value") for code in given]
        words = len(codes)
        call(lib.pmk_decode, context._handle, (c_uint64 * words)(*codes), words, *rest)
    return [
        Decoding(
            encoding=encoding_from_c(context, raw.encoding),
            exact=not raw.flags & _c.PMK_DECODING_PARTIAL,
            leftover=tuple(raw.leftover[:words]),
            unnamed=bool(raw.flags & _c.PMK_DECODING_UNNAMED),
        )
        for raw in raws[: count.value]
    ]
