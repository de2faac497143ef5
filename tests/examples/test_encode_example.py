from support import BUILD, run

EXAMPLE = BUILD / "examples" / "encode"
SKYLAKE = {"PMUKIT_CPUID": "GenuineIntel-6-5E-3"}


def test_it_walks_the_catalog():
    output = run(EXAMPLE, env=SKYLAKE).stdout
    assert output.startswith("skl: Intel Skylake\n")
    assert "\n  L2_RQSTS: " in output and "\n    RFO_MISS: " in output and " c " in output


def test_it_encodes_and_explains():
    result = run(EXAMPLE, "L2_RQSTS.MISS", "L2_RQSTS.MIS", env=SKYLAKE)
    assert result.stdout == "skl::L2_RQSTS:MISS:u=1:k=1: 0x533f24, perf type 4 config 0x3f24\n"
    assert result.returncode == 1 and "did you mean MISS?" in result.stderr
