"""The declarations of a public header, with their comments. It relies on clang-format's layout."""

from __future__ import annotations

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

from .roff import WIDTH

_COMMENT = r"/\*(?:[^*]|\*(?!/))*\*/"
_ITEM = re.compile(
    rf"""^(?P<comment>{_COMMENT})\n
       | ^(?P<type>(?:typedef\ )?(?:struct|enum|union)\ (?:\w+\ )?\{{(?:.*\}}.*|(?s:.*?)\n\}}.*))\n
       | ^(?P<defines>(?:\#define\ [A-Z]\w*\ .*\n)+)
       | ^(?:PMK_API\ |static\ inline\ )?(?P<function>(?!typedef|extern)\w[\w\ *]*\([^;{{]*\))
         (?:;.*|\n\{{(?s:.*?)\n\}})\n
       | ^.*\n""",
    re.M | re.X,
)


@dataclass
class Declaration:
    header: str  # as a program includes it
    is_function: bool
    names: list[str]  # a function's or type's own name first, then its constants
    text: str
    comment: str  # shared by declarations with no blank line between them


def _prose(comment: str) -> str:
    lines = (re.sub(r"^\s*\*( |$)", "", line) for line in comment[2:-2].strip().splitlines())
    return "\n".join(lines)


def _names(kind: str, text: str) -> list[str]:
    code = re.sub(_COMMENT, "", text)
    if kind == "function":
        return re.findall(r"(\w+)\(", code)[:1]
    own = re.findall(r"\} (\w+);\s*$", code) or re.findall(r"^struct (\w+)", code)
    constants = r"(?:^#define |[{,]\s*)([A-Z]\w+)" if "struct" not in code[:16] else r"(?!)"
    return own + re.findall(constants, code, flags=re.M)


def read_header(path: Path, name: str) -> tuple[str, list[Declaration]]:
    """The header's opening comment, and its declarations."""
    text = path.read_text(encoding="utf-8")
    found, comment = [], ""
    for match in _ITEM.finditer(text):
        kind = match.lastgroup
        if kind == "comment":
            comment = _prose(match[kind])
        elif kind:
            body = match[kind].rstrip()
            found.append(Declaration(name, kind == "function", _names(kind, body), body, comment))
        else:
            comment = ""
    return _prose(text[: text.index("*/") + 2]), found


def _wrap_comment(text: str, indent: str) -> str:
    words = " ".join(_prose(text).split())
    lines = textwrap.wrap(words, WIDTH - len(indent) - 6, break_on_hyphens=False)
    return f"{indent}/* " + f"\n{indent} * ".join(lines) + " */"


def _comment_above(match: re.Match[str]) -> str:
    indent, code, comment = match[1], match[2].rstrip(), match[3]
    return _wrap_comment(comment, indent) + (f"\n{indent}{code}" if code else "")


def fit(declaration: Declaration) -> str:
    """The declaration as C that fits a manual page."""
    if declaration.is_function:
        parts = " ".join(declaration.text.split()).replace(" ", "\0").replace(",\0", ", ")
        return textwrap.fill(parts + ";", WIDTH, subsequent_indent=" " * 4).replace("\0", " ")
    text = declaration.text.replace("__extension__ ", "")
    if any(len(line) > WIDTH for line in text.splitlines()):
        text = re.sub(rf"^( *)([^/\n]*)({_COMMENT})", _comment_above, text, flags=re.M)
    comment = declaration.comment and _wrap_comment(f"/* {declaration.comment} */", "") + "\n"
    return comment + text
