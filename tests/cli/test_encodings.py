"""A file is UTF-8, or UTF-16 with a byte-order mark. Nothing else is guessed at."""

import pytest
from support import pmukit, pmukit_json

LIST = "cycles\ntask\u2013clock\n"


def encode(tmp_path, content):
    path = tmp_path / "events"
    path.write_bytes(content)
    return pmukit("encode", "--pmu", "skl", f"@{path}")


@pytest.mark.parametrize(
    "content, cause",
    [
        (LIST.encode("cp1252"), "events:2: it is not valid UTF-8, at the byte 0x96"),
        (LIST.encode()[:-8], "events:2: it is not valid UTF-8, at the byte 0xe2"),
        (b"\xed\xa0\xb5", "events:1: it is not valid UTF-8"),
        (b"cs\r\r\xf4\x90\x80\x80", "events:3: it "),
        (LIST.encode("utf-16-le"), "events:1: it is not a text file: it holds a zero byte"),
        (LIST.encode("utf-32"), "events:1: it is not a text file: it holds a zero byte"),
        (LIST.encode("utf-16")[:-1], "events:2: it is not valid UTF-16"),
        (b"\xff\xfe\x35\xd8a\x00", "events:1: it is not valid UTF-16"),
    ],
)
def test_another_encoding_is_refused_with_its_line_and_the_cure(tmp_path, content, cause):
    result = encode(tmp_path, content)
    assert result.returncode == 1 and cause in result.stderr
    assert "save it as UTF-8" in result.stderr


@pytest.mark.parametrize("encoding, width", [("utf-8", 1), ("utf-16", 2)])
def test_a_character_or_a_line_end_may_straddle_two_reads(tmp_path, encoding, width):
    for shift in range(8):
        filler = "#" * (65536 // width - shift)
        result = encode(tmp_path, f"{filler}\U0001d465\r\ntask\u2013clock\nnone\n".encode(encoding))
        assert result.stderr.count("error") == 1 and "events:3: " in result.stderr


def test_a_character_is_made_plain_wherever_it_stands_in_a_line(tmp_path):
    """Runs of ASCII are copied sixteen at a time, and must end at whatever else comes."""
    kept, changed = "\x7f\x80\u0141\u8041\U00010041", {"\u2013": "-", "\v": " ", "\xad": ""}
    forms = {it: it for it in kept} | changed
    names = [(f"{'a' * n}{it}z{n}", it) for it in forms for n in range(1, 40)]
    rows = ",\n".join(f'{{"event": "{name}", "count": 1}}' for name, _ in names)
    (tmp_path / "counts").write_text(f'{{"events": [{rows}]}}')
    report = pmukit_json("report", "--pmu", "skl", tmp_path / "counts")
    assert [row["event"] for row in report["events"]] == [
        name.replace(it, forms[it]) for name, it in names
    ]
