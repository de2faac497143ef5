"""Prints what libpfm.so.4 answers for each event, as words: ask.py LIBRARY [perf] EVENT..."""

import ctypes
import os
import sys

ERRORS = (
    "NOTSUPP INVAL NOINIT NOTFOUND FEATCOMB UMASK NOMEM ATTR ATTR_VAL ATTR_SET TOOMANY TOOSMALL"
)
FLAGS = {"exclude_user": 4, "exclude_kernel": 5, "exclude_host": 19, "exclude_guest": 20}
LEVELS = int(os.environ.get("ASK_LEVELS", 9))  # user and kernel


def ask(library, event, perf):
    name, index = ctypes.c_char_p(), ctypes.c_int()
    words = (ctypes.c_uint64 * 16)()
    codes, count = ctypes.pointer(words), ctypes.c_int(len(words))
    start = (event.encode(), LEVELS)
    outputs = (ctypes.byref(name), ctypes.byref(index))
    if perf:
        ctypes.cast(words, ctypes.POINTER(ctypes.c_uint32))[1] = ctypes.sizeof(words)
        status = library.pfm_get_perf_event_encoding(*start, words, *outputs)
    else:
        status = library.pfm_get_event_encoding(
            *start, *outputs, ctypes.byref(codes), ctypes.byref(count)
        )
    if status:
        return ["!" + ERRORS.split()[-status - 1]]
    if not perf:
        return [",".join(map(hex, words[: count.value])), name.value.decode()]
    configs = [f"config={words[1]:#x}", f"config1={words[7]:#x}", f"config2={words[8]:#x}"]
    flags = [flag for flag, bit in FLAGS.items() if words[5] >> bit & 1]
    return [*configs, *flags, f"precise={words[5] >> 15 & 3}", name.value.decode()]


if __name__ == "__main__":
    loaded = ctypes.CDLL(sys.argv[1])
    if loaded.pfm_initialize():
        sys.exit("pfm_initialize failed")
    on_perf_layer = sys.argv[2] == "perf"
    for question in sys.argv[2 + on_perf_layer :]:
        print(*ask(loaded, question, on_perf_layer))
