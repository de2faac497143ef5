"""Work with a known count."""

import mmap

PAGES = 2000
SLACK = 200  # the interpreter's own page faults


def touch(pages=PAGES):
    with mmap.mmap(-1, pages * mmap.PAGESIZE, flags=mmap.MAP_PRIVATE) as memory:
        memory.madvise(mmap.MADV_NOHUGEPAGE)
        for page in range(pages):
            memory[page * mmap.PAGESIZE] = 1


def about(count, pages=PAGES):
    return pages <= count < pages + SLACK
