"""From the Markdown that docs/ uses to scdoc, and on to roff."""

from __future__ import annotations

import re
import subprocess
import textwrap

from .page import Page

WIDTH = 68  # what is left of 80 columns in a literal block

_BLOCK = re.compile(
    r"""^```\w*\n(?P<fenced>(?s:.*?))\n```$
      | ^(?P<heading>\#{2,}\ .+)
      | ^(?P<table>(?:\|.*\n)+)
      | ^(?P<indented>\ {4}.*\n(?:\n*\ {4}.*\n)*)
      | ^(?P<items>(?:(?:-|\d+\.)\ .*\n(?:\ +.*\n)*)+)
      | ^(?P<paragraph>.+\n(?:(?!```|-\ |\|).+\n)*)""",
    re.M | re.X,
)
_INLINE = re.compile(
    r"""`(?P<code>[^`]+)`
      | \*\*(?P<strong>[^*]+)\*\*
      | (?<![\w*])\*(?P<emphasis>\w[^*]*)\*(?!\w)
      | (?P<name>\b[a-z][\w-]*)(?P<call>\((?:[1-8]|3pfm3)?\))""",
    re.X,
)


def _escape(text: str) -> str:
    return re.sub(r"[\\*_`+]", r"\\\g<0>", text)


def _inline(text: str) -> str:
    """One line of scdoc."""
    text, out, end = " ".join(text.split()), "", 0
    for match in _INLINE.finditer(text):
        out += _escape(text[end : match.start()])
        end = match.end()
        if match["emphasis"]:
            out += f"_{_escape(match['emphasis'])}_"
        else:
            bold = match["code"] or match["strong"] or match["name"]
            out += f"*{_escape(bold)}*{match['call'] or ''}"
    out += _escape(text[end:])
    return re.sub(r"^[-.#;|\[\]:]", r"\\\g<0>", out)


def _literal(text: str) -> str:
    return "```\n" + re.sub(r"[\\`]", r"\\\g<0>", text.rstrip("\n")) + "\n```"


def _table(text: str) -> str:
    """Columns if they fit. Otherwise a list, which reads better than narrow wrapped cells."""
    cells = (re.split(r"(?<!\\)\|", line.strip())[1:-1] for line in text.splitlines())
    header, _, *rows = ([cell.strip().replace(r"\|", "|") for cell in row] for row in cells)
    plain = [[cell.replace("`", "") for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) + 2 for column in zip(*plain)]
    if any(header) and sum(widths) <= WIDTH:
        return _literal("\n".join("".join(map(str.ljust, row, widths)).rstrip() for row in plain))
    entries, term = [], ""
    for first, *rest in rows:
        term = first or term  # an empty cell repeats the one above
        labels = [f"*{title}*: " if len(rest) > 1 and title else "" for title in header[1:]]
        lines = [_inline(label + cell) for label, cell in zip(labels, rest) if cell]
        entries.append(_inline(term) + "\n\t" + "++\n".join(lines))
    return "\n\n".join(entry.rstrip() for entry in entries)


def _items(text: str) -> str:
    items = re.split(r"^(?:-|\d+\.) ", text, flags=re.M)[1:]
    return "\n".join(("- " if text[0] == "-" else ". ") + _inline(item) for item in items)


def _heading(text: str) -> str:
    marks, title = text.replace("`", "").split(" ", 1)
    return f"# {title.upper()}" if marks == "##" else f"## {title}"


def to_scdoc(page: Page, version: str) -> str:
    text = f"## Name\n\n{', '.join(page.names)} - {page.summary}\n\n"
    if page.synopsis:
        text += f"## Synopsis\n\n{page.synopsis}\n\n"
    text += ("" if page.body.lstrip().startswith("## ") else "## Description\n\n") + page.body
    if page.see:
        text += "\n\n## See also\n\n" + ", ".join(dict.fromkeys(page.see))
    converters = {
        "fenced": _literal,
        "heading": _heading,
        "table": _table,
        "indented": lambda block: _literal(textwrap.dedent(block)),
        "items": _items,
        "paragraph": _inline,
    }
    blocks = [f'{page.names[0]}({page.section}) "pmukit {version}" "pmukit manual"']
    for match in _BLOCK.finditer(text + "\n"):
        kind = str(match.lastgroup)
        blocks.append(converters[kind](match[kind]))
    return "\n\n".join(blocks) + "\n"


def to_roff(page: Page, version: str, scdoc: str) -> str:
    source = to_scdoc(page, version)
    result = subprocess.run([scdoc], input=source, capture_output=True, encoding="utf-8")
    if result.returncode:
        raise SystemExit(f"{page.reference}: scdoc: {result.stderr}")
    roff = "".join(map(_keep_ascii, result.stdout.splitlines(keepends=True)))
    roff = re.sub(r"\S{70,}", lambda word: word[0].replace(":", r":\:"), roff)  # where to break
    # .TH turns hyphenation back on, and that would break names.
    return re.sub(r"^\.TH .*\n", r".nr HY 0\n\g<0>.nh\n.ad l\n", roff, count=1, flags=re.M)


def _keep_ascii(line: str) -> str:
    """roff would typeset these, and then examples could not be pasted into a shell."""
    if line.startswith("."):
        return line
    prefix = re.match(r"(\\h'.*?'|\\\(bu)*", line)
    start = prefix.end() if prefix else 0
    names = {"-": r"\-", "'": r"\(aq", "`": r"\(ga", "^": r"\(ha", "~": r"\(ti"}
    return line[:start] + re.sub(r"\\?([-'`^~])", lambda match: names[str(match[1])], line[start:])
