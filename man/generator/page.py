"""A manual page, and the pieces of Markdown that pages are made of."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Page:
    names: list[str]  # the file, then its links
    section: str
    summary: str
    body: str  # Markdown: the description, then sections that start with ##
    synopsis: str = ""
    see: list[str] = field(default_factory=list)

    @property
    def reference(self) -> str:
        return f"{self.names[0]}({self.section})"


def read_pages(name: str) -> list[Page]:
    """The pages of one file in pages/."""
    text = (ROOT / "man/pages" / f"{name}.md").read_text(encoding="utf-8")
    parts = re.split(r"^# ([\w\s-]+) \((\d\w*)\): (.+)\n", text, flags=re.M)[1:]
    pages = []
    for names, section, summary, body in zip(*[iter(parts)] * 4):
        see = " ".join(re.findall(r"^@see (.+)", body, flags=re.M)).split()
        body = re.sub(r"^@see .+\n", "", body, flags=re.M)
        pages.append(Page(names.split(), section, summary, body, see=see))
    return pages


def index(pages: Iterable[Page]) -> str:
    return table([(page.reference, sentence(page.summary)) for page in pages])


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith(".") else ".")


def table(rows: Iterable[Sequence[str]], header: Sequence[str] = ("", "")) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"

    return "\n" + line(header) + "|---" * len(header) + "|\n" + "".join(map(line, rows)) + "\n"


def literal(text: str) -> str:
    return f"\n```\n{text}\n```\n\n"
