"""The pages of the command, from its --help."""

from __future__ import annotations

import re
import subprocess
import textwrap

from .page import Page, index, literal, read_pages, sentence, table


def _fill_in(page: Page, command: list[str]) -> None:
    """Help is a summary, a usage line, paragraphs, indented examples, and lists with a title."""
    text = subprocess.run(
        [*command, "--help"], stdout=subprocess.PIPE, text=True, check=True
    ).stdout
    summary, usage, *blocks = text.strip().split("\n\n")
    summary = summary.partition(": ")[2]
    page.summary = summary if summary[1].isupper() else summary[0].lower() + summary[1:]
    page.synopsis = f"`{usage.removeprefix('Usage: ')}`"
    prose = options = examples = ""
    for block in blocks:
        title, _, rest = block.partition("\n")
        if title == "Options:":
            rows = (re.split(r"  +", line.strip(), maxsplit=1) for line in rest.splitlines())
            options = "## Options\n" + table((f"`{name}`", sentence(text)) for name, text in rows)
        elif title == "Examples:" or title.startswith(" "):
            examples += literal(textwrap.dedent(block.removeprefix("Examples:\n")))
        elif title != "Commands:":
            prose += f"{block}\n\n"
    examples = examples and f"## Examples\n{examples}"
    page.body = page.body.replace("@help", prose + options + examples)


def command_pages(program: str) -> list[Page]:
    overview, *pages = read_pages("command")
    _fill_in(overview, [program])
    for page in pages:
        _fill_in(page, [program, page.names[0].removeprefix("pmukit-")])
        page.see.insert(0, overview.reference)
    overview.body = overview.body.replace("@index", index(pages))
    return [overview, *pages]
