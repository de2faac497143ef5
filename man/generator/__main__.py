"""Writes the manual pages into FOLDER/man1 and so on, in place of those that are there."""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from .command import command_pages
from .docs import include_docs
from .functions import COMPAT, NATIVE, library_pages
from .page import Page, read_pages
from .roff import to_roff


def _can_load_library() -> bool:
    """Tried in another process, since a sanitized library ends the one that loads it."""
    result = subprocess.run(
        [sys.executable, "-Bc", "import pmukit"], capture_output=True, text=True
    )
    if result.returncode:
        reason = result.stderr.strip().rpartition("\n")[2]
        print(f"The PMUs' manual pages are left out. Python cannot load the library: {reason}")
    return not result.returncode


def _collect(arguments: argparse.Namespace) -> list[Page]:
    pages = read_pages("topics")
    for library in [NATIVE, *COMPAT] if arguments.compat else [NATIVE]:
        pages += library_pages(library)
    if arguments.command:
        pages += command_pages(arguments.command)
    include_docs(pages)
    if arguments.pmus and _can_load_library():
        from .pmus import pmu_pages  # loads the library

        pages += pmu_pages()
    return pages


def _write(page: Page, roff: str, folder: Path) -> None:
    section = f"man{page.section[0]}"
    (folder / section).mkdir(parents=True, exist_ok=True)
    link = f".so {section}/{page.names[0]}.{page.section}\n"
    for name in page.names:
        # "x" refuses two pages of one name.
        with open(folder / section / f"{name}.{page.section}", "x", encoding="utf-8") as file:
            file.write(roff if name == page.names[0] else link)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--version", required=True, help="for the footer")
    parser.add_argument("--scdoc", default="scdoc", help="the program")
    parser.add_argument("--command", help="add the pages of this pmukit command")
    parser.add_argument("--compat", action="store_true", help="add libpfm's and libpmc's")
    parser.add_argument("--pmus", action="store_true", help="add the PMUs'; imports pmukit")
    arguments = parser.parse_args()
    pages = _collect(arguments)
    for section in "1357":
        shutil.rmtree(arguments.folder / f"man{section}", ignore_errors=True)
    for page in pages:
        _write(page, to_roff(page, arguments.version, arguments.scdoc), arguments.folder)


main()
