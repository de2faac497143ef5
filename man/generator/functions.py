"""The pages of the four libraries."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import groupby

from .headers import Declaration, fit, read_header
from .page import ROOT, Page, index, literal, read_pages


@dataclass
class Library:
    source: str  # in pages/, where its first page is the overview
    folder: str  # what programs put on the include path
    headers: str
    linking: str
    result: str  # for the pages that say no more
    commented: bool = False  # the headers' comments describe each function


NATIVE = Library(
    "libpmukit",
    "include",
    "pmukit/*.h",
    "Link with `-lpmukit`.",
    "A function of type `pmk_status` returns `PMK_OK`, or a status that pmk_status_name(3) lists. "
    "If it takes an `error` that is not NULL, a failure fills that in.",
    commented=True,
)
COMPAT = [
    Library(
        "libpfm4",
        "compat/pfm4/include",
        "perfmon/pfmlib*.h",
        "Link with `-lpfm`.",
        "`PFM_SUCCESS`, or a negative code that pfm_strerror(3) lists.",
    ),
    Library(
        "libpfm3",
        "compat/pfm3",
        "perfmon/*.h",
        "Compile with `-I PREFIX/include/pfm3`, and link with `-lpfm3`.",
        "`PFMLIB_SUCCESS`, or a negative code that pfm_strerror(3pfm3) lists. A null pointer or an "
        "unknown descriptor gives `PFMLIB_ERR_INVAL`, and a call that needs a current PMU gives "
        "`PFMLIB_ERR_NOINIT` until there is one.",
    ),
    Library("libpmc", "include", "pmc.h", "Link with `-lpmc`.", "", commented=True),
]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+\*?", text))


def _is_named(declaration: Declaration, words: set[str]) -> bool:
    """By its own name, by one of its constants, or by a pattern such as PMK_COUNT_*."""
    prefixes = tuple(word[:-1] for word in words if word.endswith("_*"))
    return any(name in words or name.startswith(prefixes) for name in declaration.names)


def _types(prose: str, functions: list[Declaration], known: list[Declaration]) -> list[Declaration]:
    """What the prototypes and the prose name in the functions' headers, and what those name."""
    headers = {function.header for function in functions}
    types = [each for each in known if not each.is_function and each.header in headers]
    structs = {each.names[0] for each in types if "struct" in each.text[:16]}
    words = _words(" ".join(function.text for function in functions)) | _words(prose) & structs
    found: list[Declaration] = []
    while more := [each for each in types if each not in found and _is_named(each, words)]:
        found += more
        words |= _words(" ".join(each.text for each in more))
    return [each for each in types if each in found]


def _comments(functions: list[Declaration]) -> str:
    text = ""
    for comment, sharing in groupby(functions, lambda function: function.comment):
        if comment:
            text += "### " + ", ".join(f"{each.names[0]}()" for each in sharing)
            text += f"\n\n{comment}\n\n"
    return text


def _describe(
    page: Page, library: Library, known: list[Declaration], about: dict[str, str]
) -> None:
    functions = [each for each in known if each.is_function and each.names[0] in page.names]
    if missing := set(page.names) - {function.names[0] for function in functions}:
        raise SystemExit(f"{page.reference}: no header declares {', '.join(sorted(missing))}")
    headers = list(dict.fromkeys(function.header for function in functions))
    includes = "".join(f"#include <{header}>\n" for header in headers)
    page.synopsis = literal(includes + "\n" + "\n".join(map(fit, functions))) + library.linking

    description, mark, sections = f"\n{page.body}".partition("\n## ")
    if library.commented:
        opening = about[headers[0]]
        description = description.replace("@header", opening) + "\n" + _comments(functions)
    if types := _types(description, functions, known):
        description += "\n## Types\n" + literal("\n\n".join(map(fit, types)))
    if library.result and "Return value\n" not in sections:
        description += f"\n## Return value\n\n{library.result}\n"
    page.body = description + mark + sections


def library_pages(library: Library) -> list[Page]:
    known: list[Declaration] = []
    about = {}
    for path in sorted((ROOT / library.folder).glob(library.headers)):
        name = path.relative_to(ROOT / library.folder).as_posix()
        about[name], declarations = read_header(path, name)
        known += declarations

    def declaration(match: re.Match[str]) -> str:
        return literal(fit(next(each for each in known if match[1] in each.names)))

    overview, *pages = read_pages(library.source)
    overview.body = overview.body.replace("@index", index(pages))
    for page in pages:
        _describe(page, library, known, about)
        page.see.insert(0, overview.reference)
    for page in overview, *pages:
        page.body = re.sub(r"^@declaration (\w+)", declaration, page.body, flags=re.M)
    return [overview, *pages]
