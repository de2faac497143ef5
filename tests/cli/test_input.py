"""Event lists as people save, paste and mistype them."""

import pytest
from support import pmukit, pmukit_json

EVENTS = ["L2_RQSTS.MISS:u", "task-clock", "OFFCORE_REQUESTS:DEMAND_RFO:c=2"]
CLEAN = "\n".join(EVENTS) + "\n"


def encoded(*arguments, **options):
    found = pmukit_json("encode", "--pmu", "skl", *arguments, **options)
    return [(it["event"], it["codes"], it["perf"]) for it in found]


def refused(*arguments, **options):
    result = pmukit("encode", "--pmu", "skl", *arguments, **options)
    assert (result.returncode, result.stdout) == (1, "")
    return result.stderr


@pytest.fixture(scope="module")
def clean():
    return encoded(*EVENTS)


FORMS = {
    "clean": CLEAN.encode(),
    "no last line end": CLEAN.strip().encode(),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 from Windows": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "blank lines": ("\n\n" + CLEAN.replace("\n", "\n \t\n")).encode(),
    "comments": ("# caf\u00e9, {x\n" + CLEAN.replace("\n", " # why, not\n")).encode(),
    "trailing commas": CLEAN.replace("\n", ",\n").encode(),
    "one line": CLEAN.replace("\n", " , ").encode(),
    "semicolons": CLEAN.replace("\n", ";").encode(),
    "tabs": CLEAN.replace("\n", "\t").encode(),
    "full-width colon": CLEAN.replace(":", "\uff1a").encode(),
    "quotes": "".join(f'"{event}",\n' for event in EVENTS).encode(),
    "letter case": CLEAN.swapcase().encode(),
    "non-breaking spaces": CLEAN.replace("\n", "\u00a0\n\u202f").encode(),
    "typographic dash": CLEAN.replace("-", "\u2011").encode(),
    "Ctrl-Z at the end": CLEAN.encode() + b"\x1a",
}


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_list_reads_like_a_clean_one(form, clean, tmp_path):
    path = tmp_path / "my events.txt"
    path.write_bytes(FORMS[form])
    assert encoded(f"@{path}") == clean
    with path.open("rb") as stream:
        assert encoded("-", stdin=stream) == clean


def test_pasted_arguments_read_like_typed_ones(clean):
    assert encoded(f"\u00a0{EVENTS[0]}, task\u2013clock,", f" {EVENTS[2]}\r") == clean


@pytest.mark.parametrize("locale", ["C", "C.UTF-8", "tr_TR.UTF-8", "de_DE.ISO-8859-1"])
def test_the_locale_changes_nothing(locale):
    arguments = ["encode", "--pmu", "rapl", "rapl_energy_pkg", "instructions"]
    result = pmukit(*arguments, env={"LC_ALL": locale})
    assert "2.328306437e-10 Joules" in result.stdout
    assert result.stdout == pmukit(*arguments).stdout


def test_a_fault_names_its_file_and_line(tmp_path):
    path = tmp_path / "events"
    path.write_bytes(b"# header\r\ncycles\r\nL2_RQSTS:MIS\r\n")
    assert f"{path}:3: L2_RQSTS has no unit mask" in refused(f"@{path}")


def test_files_that_are_no_lists(tmp_path):
    assert "No such file" in refused(f"@{tmp_path}/missing")
    assert "Is a directory" in refused(f"@{tmp_path}")
    assert "names no event" in refused("-", input="# nothing\n\n")
    assert "not a text file" in refused("-", input="ELF\0\0\0")


@pytest.mark.parametrize(
    "arguments",
    [
        ["encode", "a\x1b[2Jb"],
        ["encode", "--json", "a\x1b[2J\x7f\x9b"],
        ["encode", "@a\x1b[2J"],
        ["encode", "--pmu", "a\x1b[2J", "cycles"],
        ["encode", "--a\x1b[2J"],
        ["info", "a\x07\x08"],
        ["list", "a\x1b[2J::"],
        ["list", "--complete", "a\x1b[2J,task-"],
        ["decode", "0x1\x1b[2J"],
        ["a\x1b[2J"],
    ],
)
def test_control_characters_are_never_echoed_raw(arguments):
    result = pmukit(*arguments)
    output = result.stdout + result.stderr
    assert output
    assert output.replace("\n", "").isprintable()
