"""Which PMUs each recorded machine has, and where the kernel keeps them."""

import pytest
from hosts import machines
from hosts.machines import PMUV3, pmu
from support import pmukit, pmukit_json


def pmus(*options):
    return {it["name"]: it for it in pmukit_json("host", *options)["pmus"]}


def cores(*options):
    found = pmus(*options).values()
    return [(it["name"], it["kernel_pmu"], it["type"]) for it in found if it["kind"] == "core"]


def places(event, *options):
    encodings = [it["perf"] for it in pmukit_json("encode", *options, event)]
    return [(it["kernel_pmu"], it["type"], it["config"], it["cpus"]) for it in encodings]


@pytest.fixture
def host(tmp_path):
    """Gives the options that replay these files."""
    return lambda files: ("--host", machines.write(files, tmp_path))


def recorded(name):
    return "--host", machines.folder(name)


IX86ARCH = ("ix86arch", "cpu", 4)


@pytest.mark.parametrize(
    "machine, expected",
    [
        ("skylake-x", [("skx", "cpu", 4), IX86ARCH]),
        ("sapphire-rapids", [("spr", "cpu", 4), IX86ARCH]),
        ("alder-lake", [("adl_glc", "cpu_core", 4), ("adl_grt", "cpu_atom", 10), IX86ARCH]),
        ("zen4", [("amd64_fam19h_zen4", "cpu", 4)]),
        ("guest", [("clx", "cpu", 4)]),
        ("big-little", [("arm_ac55", "armv8_cortex_a55", 8), ("arm_ac76", "armv8_cortex_a76", 9)]),
        ("cortex-a57", [("arm_ac57", "armv8_pmuv3", 8)]),
        ("power9", [("power9", "cpu", 4)]),
        ("z16", [("cpum_cf", "cpum_cf", 8), ("cpum_sf", "cpum_sf", 4)]),
        ("niagara2", [("niagara2", "cpu", 4)]),
        ("mips-74k", [("mips_74k", "cpu", 4)]),
    ],
)
def test_core_pmus(machine, expected):
    assert cores(*recorded(machine)) == expected


@pytest.mark.parametrize(
    "midr, model", [(0x410FD421, "arm_ac78"), (0x6D0FD490, "arm_n2"), (0x51DF804E, "arm_ac76")]
)
def test_an_arm_core_with_no_file_has_the_events_of_its_twin(midr, model, host):
    (found,) = pmukit_json("encode", *host(machines.arm(midr)), "L2D_CACHE_REFILL")
    assert (found["pmu"], found["perf"]["config"]) == (model, "0x17")


def test_torrent_comes_from_the_device_tree():
    assert {"power7", "power_torrent"} <= pmus(*recorded("torrent")).keys()
    assert "power_torrent" not in pmus(*recorded("power9"))


@pytest.mark.parametrize(
    "machine, versions, event, config",
    [
        (3931, "3.7", "ECC_FUNCTION_COUNT", "0x50"),
        (3931, "3.7", "DCW_REQ_CHIP_HIT", "0x93"),
        (3906, "3.5", "ECC_FUNCTION_COUNT", None),
        (3906, "3.5", "PROBLEM_STATE_L1I_DIR_WRITES", None),
        (2817, "1.2", "PROBLEM_STATE_L1I_DIR_WRITES", "0x22"),
        (9999, "3.8", "CPU_CYCLES", "0x0"),
    ],
)
def test_system_z_has_the_counters_of_its_versions(machine, versions, event, config, host):
    options = host(machines.s390(machine, versions))
    if config:
        assert places(event, *options) == [("cpum_cf", 8, config, None)]
    else:
        assert pmukit("encode", *options, event).returncode == 1


def test_system_z_leaves_the_kernel_out_when_asked():
    found = pmukit_json("encode", *recorded("z16"), "CPU_CYCLES:u", "CPU_CYCLES")
    assert [bool(it["perf"]["exclude_kernel"]) for it in found] == [True, False]


@pytest.mark.parametrize("leaf, present", [("7300404 0 0 603", True), ("0 0 0 0", False)])
def test_ix86arch_needs_a_version_in_cpuid(leaf, present, host):
    leaves = f"0 0: 16 756e6547 6c65746e 49656e69\n1 0: 506e3 0 0 0\na 0: {leaf}"
    found = pmus(*host({"cpuid": leaves} | pmu("cpu", 4)))
    assert "skl" in found and ("ix86arch" in found) == present


def test_an_architectural_event_that_cpuid_denies_is_refused_and_unlisted(host):
    options = host(machines.denying_intel())
    listed = {it["event"] for it in pmukit_json("list", "--all", *options, "ix86arch::")}
    assert listed == {"UNHALTED_REFERENCE_CYCLES", "LLC_REFERENCES", "LLC_MISSES", ARCHITECTURAL[5]}
    for name in ["LLC_MISSES", "LONGEST_LAT_CACHE.MISS"]:
        assert places(name, *options) == [("cpu", 4, "0x412e", None)]
    assert places("BR_INST_RETIRED.ALL_BRANCHES", *options) == [("cpu", 4, "0xc4", None)]
    dotted = ["INST_RETIRED.ANY", "CPU_CLK_UNHALTED.THREAD_P", "BR_MISP_RETIRED.ALL_BRANCHES"]
    for name in ["INSTRUCTIONS_RETIRED", "ix86arch::MISPREDICTED_BRANCH_RETIRED", *dotted]:
        assert "reports that it cannot count" in pmukit("encode", *options, name).stderr
    assert places("INSTRUCTION_RETIRED", *options, "--pmu", "ix86arch")


def test_uncore_boxes_are_those_that_the_kernel_exports():
    expected = [(f"uncore_imc_{n}", 20 + n, "0x304", "0,16") for n in range(6)]
    assert places("UNC_M_CAS_COUNT:RD", *recorded("skylake-x")) == expected
    assert "skx_unc_cha7" in pmus(*recorded("skylake-x"))
    assert "skx_unc_cha8" not in pmus(*recorded("skylake-x"))
    assert pmukit("encode", *recorded("guest"), "UNC_M_CAS_COUNT:RD").returncode == 1


@pytest.mark.parametrize(
    "event", ["UNC_M_CAS_COUNT.RD", "skx_unc_imc::UNC_M_CAS_COUNT.RD", "imc/event=4,umask=3/"]
)
def test_boxes_past_the_last_in_the_data_are_counted_once(event, host):
    more = machines.boxes("uncore_imc", 8, 50, machines.UNCORE, cpumask="0")
    options = host(machines.skylake_x() | more)
    assert places(event, *options) == [(f"uncore_imc_{n}", 50 + n, "0x304", "0") for n in range(8)]
    assert len(places("skx_unc_imc5::UNC_M_CAS_COUNT:RD", *options)) == 1
    assert len(pmukit_json("plan", *options, event)["passes"][0]) == 8


def test_an_identity_alone_gives_every_box_its_bits():
    found = places("UNC_M_CAS_COUNT:RD", "--cpuid", "GenuineIntel-6-55-4")
    assert [(name, config) for name, _, config, _ in found] == [
        (f"uncore_imc_{n}", "0x304") for n in range(6)
    ]


def test_a_hybrid_has_an_encoding_for_each_core_type():
    assert places("instructions", *recorded("alder-lake")) == [
        ("cpu_core", 0, "0x400000001", "0-15"),
        ("cpu_atom", 0, "0xa00000001", "16-23"),
    ]
    assert places("INST_RETIRED.ANY_P", *recorded("alder-lake")) == [
        ("cpu_core", 4, "0xc0", "0-15"),
        ("cpu_atom", 10, "0xc0", "16-23"),
    ]
    assert places("task-clock", *recorded("alder-lake")) == [(None, 1, "0x1", None)]
    assert places("instructions", *recorded("skylake-x")) == [(None, 0, "0x1", None)]


ARCHITECTURAL = [
    "UNHALTED_CORE_CYCLES",
    "INSTRUCTION_RETIRED",
    "UNHALTED_REFERENCE_CYCLES",
    "LLC_REFERENCES",
    "LLC_MISSES",
    "BRANCH_INSTRUCTIONS_RETIRED",
    "MISPREDICTED_BRANCH_RETIRED",
]


@pytest.mark.parametrize("model", [0x97, 0xAA, 0xBD, 0xC6, 0xCC, 0xF0])
def test_an_architectural_name_counts_on_every_core_type(model, host):
    options = host(machines.alder_lake() | machines.intel(model))
    names = [*ARCHITECTURAL, "INSTRUCTIONS_RETIRED", "ix86arch::LLC_MISSES"]
    found = pmukit_json("encode", *options, *names)
    assert [(it["input"], it["perf"]["type"]) for it in found] == [
        (name, type_) for name in names for type_ in (4, 10)
    ]


@pytest.mark.parametrize("rest", ["u", "u=0:k=0", "mg=0:period=5:pinned", "cpu=2:k:precise=1"])
def test_an_architectural_prefix_has_a_string_for_each_core_type(rest):
    options = recorded("alder-lake")
    found = pmukit_json("encode", *options, f"ix86arch::LLC_MISSES:{rest}")
    assert [it["perf"]["type"] for it in found] == [4, 10]
    again = pmukit_json("encode", *options, *(it["event"] for it in found))
    assert [(it["codes"], it["perf"]) for it in again] == [
        (it["codes"], it["perf"]) for it in found
    ]


@pytest.mark.parametrize("machine", ["sapphire-rapids", "alder-lake"])
@pytest.mark.parametrize("event", ["UNHALTED_CORE_CYCLES", "LLC_MISSES"])
def test_ix86arch_lends_no_modifier_to_a_core_that_lacks_it(machine, event):
    assert places(f"{event}:t=1", *recorded("skylake-x"))
    result = pmukit("encode", *recorded(machine), f"{event}:t=1")
    assert result.returncode == 1 and 'no modifier "t"' in result.stderr


@pytest.mark.parametrize("event, core", [("INST_RETIRED", ""), ("UOPS_ISSUED", " on adl_grt")])
def test_a_name_that_one_core_type_has_and_refuses_is_refused(event, core):
    result = pmukit("encode", *recorded("alder-lake"), event)
    assert result.returncode == 1 and f"{event} needs a unit mask{core}\n" in result.stderr


def test_a_unit_mask_of_one_core_type_is_no_modifier_of_another():
    found = pmukit_json("encode", "--cpuid", "GenuineIntel-6-C5", "L2_LINES_IN.I", "L2_LINES_IN.E")
    assert [it["pmu"] for it in found] == ["arl_skt", "arl_skt", "arl_cmt"]


def test_a_hybrid_whose_kernel_has_one_pmu_is_its_biggest_core(host):
    options = host(machines.intel(0x97) | pmu("cpu", 4))
    assert cores(*options) == [("adl_glc", "cpu", 4), IX86ARCH]
    assert places("INST_RETIRED.ANY_P", *options) == [("cpu", 4, "0xc0", None)]


def test_a_cpu_of_small_cores_alone_has_the_plain_pmu(host):
    assert cores(*host(machines.intel(0xBE) | pmu("cpu", 4)))[0] == ("adl_grt", "cpu", 4)


def test_an_unknown_cpu_is_a_hybrid_only_if_its_kernel_says_so(host):
    options = host(machines.alder_lake() | machines.intel(0xF0))
    assert [it[1:] for it in cores(*options)[:2]] == [("cpu_core", 4), ("cpu_atom", 10)]
    assert "not in pmukit's data" in pmukit("host", *options).stderr
    assert cores("--cpuid", "GenuineIntel-6-F0-0") == [("intel_arch", "cpu", 4), IX86ARCH]


def test_an_unknown_amd_cpu_takes_amds_names():
    names = "ls_not_halted_cyc,ex_ret_instr,ex_ret_ops,ex_ret_brn,ex_ret_brn_misp,ex_ret_brn_tkn"
    zen5, unknown = (places(names, "--cpuid", f"AuthenticAMD-{family}-1") for family in (26, 48))
    assert unknown == zen5


A55, A76 = 0x412FD050, 0x414FD0B0


def test_an_arm_core_gets_the_pmu_that_covers_it(host):
    files = machines.arm(A55, A55, A76, A76)
    files |= pmu("armv8_pmuv3_0", 8, PMUV3, cpus="2-3") | pmu("armv8_pmuv3_1", 9, PMUV3, cpus="0-1")
    assert cores(*host(files)) == [
        ("arm_ac55", "armv8_pmuv3_1", 9),
        ("arm_ac76", "armv8_pmuv3_0", 8),
    ]


def test_one_pmu_over_two_kinds_of_core_is_opened_once(host):
    options = host(machines.arm(A55, A76) | pmu("armv8_pmuv3", 8, PMUV3, cpus="0-1"))
    assert places("INST_RETIRED", *options) == [("armv8_pmuv3", 8, "0x8", "0-1")]


def test_two_pmus_of_one_model_are_both_opened(host):
    files = machines.arm(A55, A76, A76 + 1)
    for n in range(3):
        files |= pmu(f"armv8_pmuv3_{n}", 8 + n, PMUV3, cpus=n)
    expected = [(f"armv8_pmuv3_{n}", 8 + n, "0x8", str(n)) for n in range(3)]
    assert places("INST_RETIRED", *host(files)) == expected
