"""Puts the files of docs/ into the pages that ask for them."""

from __future__ import annotations

import re

from .page import ROOT, Page

_DIRECTIVE = re.compile(r"^@docs (\S+)", re.M)
_FOR_DEVELOPERS = r"^## (Tests|Speed)\n(?s:.*?)(?=^## |\Z)"


def include_docs(pages: list[Page]) -> None:
    homes = {file: page.reference for page in pages for file in _DIRECTIVE.findall(page.body)}

    def include(page: Page, file: str) -> str:
        def link(match: re.Match[str]) -> str:
            label, target = match[1], match[2].partition("#")[0] or file
            home = homes.get(target, target if ":" in target else f"docs/{target}")
            if home == page.reference:
                return label
            if target in homes:
                page.see.append(home)
            return home if label.strip("`").endswith(target) else f"{label} (see {home})"

        text = (ROOT / "docs" / file).read_text(encoding="utf-8").partition("\n")[2]
        text = re.sub(_FOR_DEVELOPERS, "", text, flags=re.M)
        return re.sub(r"\[([^\]\[]+)\]\(([^)\s]+)\)", link, text)

    for page in pages:
        for file in _DIRECTIVE.findall(page.body):
            page.body = page.body.replace(f"@docs {file}", include(page, file))
        page.body = re.sub(r"\bdocs/([\w-]+\.md)", lambda m: homes.get(m[1], m[0]), page.body)
