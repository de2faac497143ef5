"""A unit's boxes are those that the kernel exports, and a CPU never gets another's codes."""

import pytest
from hosts import machines
from hosts.test_topology import write
from support import pmukit, pmukit_json

EVENT = "event=0-15"


def arm(implementer, part):
    line = f"CPU implementer\t: {implementer:#x}\nCPU variant\t: 0x0\nCPU part\t: {part:#x}\n"
    return machines.linux(lambda _: line + "CPU revision\t: 0", 2)


def with_pmus(files, names, *description):
    for n, name in enumerate(names):
        files |= machines.pmu(name, 20 + n, *description, cpumask="0")
    return files


def xeon(names):
    files = machines.x86("GenuineIntel", 6, 0x8F, 8, "Xeon Max", 2)
    return with_pmus(files | machines.pmu("cpu", 4, "event=0-7"), names, "event=0-7 umask=8-15")


def types(folder, event):
    return sorted(it["perf"]["type"] for it in pmukit_json("encode", "--host", folder, event))


def test_boxes_may_be_numbered_in_hex(tmp_path):
    names = [f"smmuv3_pmcg_{at}" for at in ("100020", "2b420", "ff88840", "x")]
    files = with_pmus(arm(0x41, 0xD0C), names, EVENT, {"transaction": "event=1"})
    assert types(write(tmp_path, files), "smmuv3_pmcg/transaction/") == [20, 21, 22]
    listed = pmukit("list", "--names", "--host", tmp_path, "smmuv3*").stdout.split()
    assert listed == ["smmuv3_pmcg/transaction/", "smmuv3_pmcg_x/transaction/"]


def test_each_cluster_of_a_kunpeng_has_its_boxes(tmp_path):
    names = [f"hisi_sccl{cluster}_l3c{n}" for cluster in (1, 3, 5, 11) for n in range(8)]
    files = with_pmus(arm(0x48, 0xD01), [*names, "hisi_sccl1_ddrc0"], EVENT)
    assert types(write(tmp_path, files), "rd_hit_cpipe") == list(range(20, 52))


@pytest.mark.parametrize(
    ("event", "unit", "numbers"),
    [
        ("UNC_CXLCM_CLOCKTICKS", "cxlcm", [2, 4, 16, 18]),
        ("UNC_CXLCM_CLOCKTICKS", "cxlcm", [4, 18]),
        ("UNC_CXLCM_CLOCKTICKS", "cxlcm", [16, 18, 30]),
        ("UNC_P_CLOCKTICKS", "pcu", [0, 1]),
        ("UNC_MCHBM_CAS_COUNT.RD", "hbm", [0, 1, 2, 3]),
    ],
)
def test_every_exported_box_is_counted_once(tmp_path, event, unit, numbers):
    folder = write(tmp_path, xeon([f"uncore_{unit}_{n}" for n in numbers]))
    assert types(folder, event) == list(range(20, 20 + len(numbers)))


def test_a_prefix_still_names_one_box(tmp_path):
    folder = write(tmp_path, xeon(["uncore_cxlcm_4", "uncore_cxlcm_18"]))
    assert types(folder, "spr_unc_cxlcm4::UNC_CXLCM_CLOCKTICKS") == [20]


@pytest.mark.parametrize("typed", ["CRYPTO_ALL", "crypto_all", "Mixed_case"])
def test_a_name_in_sysfs_is_found_in_any_case(tmp_path, typed):
    events = {"CRYPTO_ALL": "event=0x1000", "mixed_CASE": "event=0x1000"}
    folder = write(tmp_path, with_pmus(arm(0x41, 0xD0C), ["pai_crypto"], EVENT, events))
    assert types(folder, typed) == [20]


@pytest.mark.parametrize("cpu", [(0x61, 0x022), (0x41, 0xB36), (0x69, 0x400)])
def test_a_core_that_is_not_pmuv3_does_not_get_its_codes(tmp_path, cpu):
    folder = write(tmp_path, arm(*cpu) | machines.pmu("own_pmu", 8, EVENT, cpus="0-1"))
    result = pmukit("encode", "--host", folder, "INST_RETIRED")
    assert result.returncode == 1 and "only the kernel's events" in result.stderr
    assert pmukit("encode", "--host", folder, "instructions").returncode == 0


def test_an_unknown_pmuv3_core_has_the_common_events_that_its_kernel_lists(tmp_path):
    events = {"stall_backend": "event=0x0024", "stall_backend_mem": "event=0x4005"}
    files = arm(0x41, 0xDFF) | machines.pmu("armv8_pmuv3_0", 8, EVENT, events, cpus="0-1")
    folder = write(tmp_path, files)
    listed = pmukit_json("list", "--host", folder, "arm_pmuv3::")
    names = {it["name"] for it in listed}
    assert len(names) == 9 and {"STALL_BACKEND", "STALL_BACKEND_MEM", "CPU_CYCLES"} <= names
    [encoding] = pmukit_json("encode", "--host", folder, "STALL_BACKEND_MEM:u")
    assert (encoding["pmu"], encoding["perf"]["config"]) == ("arm_pmuv3", "0x4005")
    assert pmukit("encode", "--host", folder, "STALL_FRONTEND").returncode == 1


def models_of(cpuid):
    return {pmu["model"] for pmu in pmukit_json("host", "--cpuid", cpuid)["pmus"]}


@pytest.mark.parametrize(
    ("cpuid", "stem"),
    [
        ("AuthenticAMD-26-CF", "amd64_fam1ah_zen6"),
        ("AuthenticAMD-26-D0", "amd64_fam1ah_zen5"),
        ("AuthenticAMD-26-D7", "amd64_fam1ah_zen5"),
        ("AuthenticAMD-26-D8", "amd64_fam1ah_zen6"),
        ("AuthenticAMD-23-50", "amd64_fam17h_zen1"),
    ],
)
def test_each_amd_model_has_its_own_generation(cpuid, stem):
    zens = {model for model in models_of(cpuid) if "zen" in model}
    assert {stem, f"{stem}_l3"} <= zens and all(model.startswith(stem) for model in zens)


@pytest.mark.parametrize(
    ("name", "models"),
    [
        ("spr", "spr spr_unc_imc rapl"),
        ("sapphirerapids", "spr spr_unc_imc"),
        ("Sapphire Rapids", "spr spr_unc_cha"),
        ("CLX", "clx skx_unc_cha"),
        ("adl", "adl_glc adl_grt"),
        ("zen4", "amd64_fam19h_zen4 amd64_fam19h_zen4_umc"),
        ("amd64_k8_revb", "amd64_k8_revb"),
        ("neoverse-v2", "arm_v2"),
        ("power9", "power9"),
        ("z16", "cpum_cf"),
    ],
)
def test_a_name_stands_for_the_whole_machine(name, models):
    assert set(models.split()) <= models_of(name)


def test_a_mistyped_name_gets_a_suggestion():
    assert "did you mean sapphirerapids?" in pmukit("host", "--cpuid", "saphirerapids").stderr


def test_a_core_answers_to_the_name_that_firmware_may_give_it():
    [encoding] = pmukit_json("encode", "--cpuid", "kunpeng", "armv8_pmuv3_0/event=0x2014/")
    assert (encoding["pmu"], encoding["perf"]["config"]) == ("arm_kunpeng", "0x2014")
