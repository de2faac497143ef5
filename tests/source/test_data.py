"""The table compiler: a bad data file names its line and cause, and the table is deterministic."""

import pytest
from support import BUILD, ROOT, run

GOOD = """\
layout regs
  register SELECT code=0 perf=config always
    field event 0-7
    field umask 8-15
    field cmask 24-31
  modifier c field=cmask
model chip
  title "Chip"
  arch x86
  kind core
  counters 2
  layout regs
  modifiers c
  event LOADS event=0x10
    umask ALL umask=1 default
"""
NEXT_LINE = GOOD.count("\n") + 1


def compile_files(output, *files, order="little"):
    return run(BUILD / "tools" / "pmukit-tablec", order, output, *files)


def compile_text(folder, text):
    (folder / "chip.pmu").write_bytes(text.encode())
    return compile_files(folder / "table", folder / "chip.pmu")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("    umask ALL umask=2", "already has a unit mask ALL"),
        ("    umask WIDE umask=0x100", "0x100"),
        ("    umask ODD colour=1", "colour"),
        ("    umask TOO umask=2 default", "already has a default"),
        ("    umask LOOP = LOOP", "stands for itself"),
        ("    umask BY = ALL:e=1", "no unit mask or modifier e=1"),
        ("  event LOADS event=0x11", "already on line 14"),
        ("  event STORES", "needs event= or a unit mask"),
        ("  event STORES event=twelve", "not a number"),
        ("  event A:B event=1", "cannot have ':'"),
        ("  event OTHER = MISSING", "has no event MISSING"),
        ("  drop MISSING", "no event MISSING to drop"),
        ('  title "open', "quote"),
        ("  colour red", "colour"),
        ("model chip", "already defined"),
        ("model child from nobody", "nobody"),
        ("cpu GenuineIntel 6 : nobody", "model nobody is not defined"),
    ],
)
def test_a_fault_names_its_file_line_and_cause(tmp_path, line, cause):
    result = compile_text(tmp_path, f"{GOOD}{line}\n")
    assert result.returncode == 1 and not (tmp_path / "table").exists()
    assert f"chip.pmu:{NEXT_LINE}: " in result.stderr and cause in result.stderr


def test_overlapping_fields_are_a_fault(tmp_path):
    result = compile_text(tmp_path, GOOD.replace("umask 8-15", "umask 7-15"))
    assert "field umask overlaps" in result.stderr


@pytest.mark.parametrize(
    "saved", ["\ufeff" + GOOD, GOOD.replace("\n", "\r\n"), GOOD.replace("  ", "\t"), GOOD.rstrip()]
)
def test_a_file_as_editors_save_it_gives_the_same_table(tmp_path, saved):
    assert compile_text(tmp_path, GOOD).returncode == 0
    clean = (tmp_path / "table").read_bytes()
    assert compile_text(tmp_path, saved).returncode == 0
    assert (tmp_path / "table").read_bytes() == clean


def test_the_built_table_is_reproducible_and_as_large_in_either_byte_order(tmp_path):
    files = sorted(str(path) for path in (ROOT / "data").rglob("*.pmu"))
    assert compile_files(tmp_path / "little", *files).returncode == 0
    assert compile_files(tmp_path / "big", *files, order="big").returncode == 0
    little, big = ((tmp_path / name).read_bytes() for name in ("little", "big"))
    assert (BUILD / "table.bin").read_bytes() in (little, big)
    assert len(little) == len(big) and little[:4] == big[3::-1]
