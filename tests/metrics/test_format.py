"""`metrics` blocks: what the build refuses, and how the layers and a pack's metrics combine."""

import pytest
from support import BUILD, FOREIGN, pmukit, pmukit_json, run

CHIP = """\
layout regs
  register SELECT code=0 perf=config always
    field event 0-7
    field umask 8-15
model chip
  title "Chip"
  arch x86
  kind core
  counters 2
  layout regs
  event LOADS event=0x10
    umask ALL umask=1 default
metrics chip
  models chip
  metric loads_done "LOADS.ALL"
"""
WRITE_PACK = """\
import ctypes, sys
text = sys.stdin.buffer.read()
write = ctypes.CDLL("libpmukit.so.0").pmk_pack_write
sys.exit(write(sys.argv[1].encode(), text, ctypes.c_size_t(len(text)), None))
"""


def build_table(folder, text, *options):
    (folder / "chip.pmu").write_text(text)
    tablec = BUILD / "tools" / "pmukit-tablec"
    return run(tablec, *options, "little", folder / "table", folder / "chip.pmu")


@pytest.mark.parametrize(
    "lines, cause",
    [
        ('metric a "STORES"', "no metric or event is named STORES"),
        ('metric a "LOADS.SOME"', "no metric or event is named LOADS.SOME"),
        ('metric a "1" threshold="a > STORES"', "no metric or event is named STORES"),
        ('metric a "#width"', "no constant is named width"),
        ('metric a "a + 1"', "it depends on itself"),
        ('metric a "b"\n  metric b "2 * a"', "it depends on itself"),
        ('metric a "1 +"', "the formula ends"),
        ('metric a "1" parent=b', "its parent is no metric"),
        ('metric a "1" parent=a', "circle"),
        ('metric a "1" sum=socket', "none of: thread core"),
        ('metric a "1" colour=red', "has no meaning"),
        ("amend absent unit=x", "no model that this block serves"),
        ("models absent", "no model is named absent"),
    ],
)
def test_the_build_refuses_a_mistake_and_names_its_line(tmp_path, lines, cause):
    assert build_table(tmp_path, CHIP).returncode == 0
    result = build_table(tmp_path, f"{CHIP}  {lines}\n")
    assert result.returncode == 1 and cause in result.stderr and "chip.pmu:1" in result.stderr


def test_a_build_can_keep_chosen_architectures(tmp_path):
    other = "model other from chip\n  arch arm\n"
    assert build_table(tmp_path, CHIP + other, "--only=arm").returncode == 0
    table = (tmp_path / "table").read_bytes()
    assert b"other" in table and b"chip" not in table and b"loads_done" not in table
    assert "no model has the architecture" in build_table(tmp_path, CHIP, "--only=vax").stderr


def with_pack(folder, text):
    result = run("python3", "-c", WRITE_PACK, folder / "a.pack", input=text, env=FOREIGN)
    assert result.returncode == 0, result.stderr
    return {"env": {"PMUKIT_DATA": folder}}


def info(name, pmu, **options):
    return pmukit_json("info", "--pmu", pmu, name, **options)[0]


def test_a_new_model_has_its_own_metrics_and_the_generic_ones(tmp_path):
    pack = with_pack(tmp_path, CHIP)
    listed = pmukit_json("list", "--metrics", "--pmu", "chip", **pack)
    assert {"loads_done", "ipc"} <= {it["metric"] for it in listed}


def test_a_pack_lies_over_the_built_in_metrics(tmp_path):
    before = pmukit_json("list", "--metrics", "--pmu", "skl")
    pack = with_pack(
        tmp_path,
        'metrics newer\n  models skl\n  metric Retiring "1" root\n  metric twice "2 * ipc"\n',
    )
    after = pmukit_json("list", "--metrics", "--pmu", "skl", **pack)
    assert [it["metric"] for it in after] == [it["metric"] for it in before] + ["twice"]
    retiring = info("retiring", "skl", **pack)
    assert retiring["formula"] == "1" and retiring["portable"] and retiring["advice"]
    assert info("twice", "skl", **pack)["events"] == info("ipc", "skl")["events"]


def test_a_faulty_metric_of_a_pack_costs_only_itself(tmp_path):
    pack = with_pack(tmp_path, CHIP + '  metric a "b"\n  metric b "a"\n  metric c "(1"\n')
    assert "depends on itself" in info("a", "chip", **pack)["error"]
    assert "the formula ends" in info("c", "chip", **pack)["error"]
    assert info("loads_done", "chip", **pack)["error"] is None


def test_info_shows_what_a_metric_is_made_of():
    text = pmukit("info", "--pmu", "skl", "tma_fetch_latency").stdout
    for part in "formula", "IDQ_UOPS_NOT", "threshold", "under Frontend_Bound", "TMA", "%":
        assert part in text


def test_list_finds_metrics_by_name_group_and_words():
    def found(pattern):
        return pmukit("list", "--metrics", "--names", "--pmu", "skl", pattern).stdout.split()

    assert found("TopdownL1") == ["Frontend_Bound", "Bad_Speculation", "Backend_Bound", "Retiring"]
    assert "Fetch_Latency" in found("tma_fetch_*") and "l2_mpki" in found("L2 miss")
    assert pmukit("list", "--metrics", "--pmu", "skl", "zebra").returncode == 1
