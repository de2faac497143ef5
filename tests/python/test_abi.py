"""What the packages declare for ctypes is what the C headers declare."""

import ctypes
import re

from support import BUILD, ROOT, run

PREFIXES = {"Level": "LEVEL", "PmuKind": "KIND", "PmuFlag": "PMU", "EventFlag": "EVENT"}
PREFIXES |= {"PerfFlag": "PERF", "ValueState": "VALUE", "ValueFlag": "VALUE", "HostFlag": "HOST"}
PREFIXES |= {"Scope": "SCOPE", "MetricFlag": "METRIC", "RecordKind": "RECORD", "Wakeup": "WAKEUP"}
INCLUDES = [ROOT / "include", ROOT / "compat/pfm4/include", BUILD / "compat/pfm4/include"]
HEADERS = "".join(f"#include <pmukit/{path.name}>\n" for path in ROOT.glob("include/pmukit/*.h"))
HEADERS += "#include <perfmon/pfmlib_perf_event.h>\n"
NEWER_THAN_SOME_HEADERS = {"aux_sample_size", "sig_data", "config3"}


def compile_c(source, *options):
    includes = [f"-I{folder}" for folder in INCLUDES]
    result = run("cc", "-xc", *includes, *options, "-", input=HEADERS + source)
    assert result.returncode == 0, result.stderr


def assert_in_c(conditions):
    assert len(conditions) > 20
    compile_c("".join(f'_Static_assert({it}, "{it}");\n' for it in conditions), "-fsyntax-only")


def structs(*modules):
    for module in modules:
        for name, value in vars(module).items():
            if name.startswith(("pmk_", "pfm_", "perf_")) and hasattr(value, "_fields_"):
                c_name = f"struct {name}" if name.startswith("perf_") else name
                fields = [field for field in value._fields_ if not field[0].startswith("__")]
                yield c_name, value, [f for f in fields if f[0] not in NEWER_THAN_SOME_HEADERS]


def test_constants(pmukit, perfmon):
    constants = {**vars(pmukit._c), **vars(perfmon)}
    constants = {k: v for k, v in constants.items() if re.match("PMK_|PFM_|PERF_|LIBPFM_", k)}
    for enum, prefix in PREFIXES.items():
        constants |= {f"PMK_{prefix}_{each.name}": each.value for each in getattr(pmukit, enum)}
    assert_in_c([f"{name} == {value}" for name, value in constants.items()])


def test_no_constant_is_missing(pmukit, perfmon):
    header = (ROOT / "compat/pfm4/include/perfmon/pfmlib.h").read_text()
    wanted = set(re.findall(r"^(?:#define |    )(PFM_\w+)(?![\w(])", header, flags=re.M))
    assert {name for name in wanted if not name.endswith("_ABI0")} <= set(vars(perfmon))
    native = "".join(path.read_text() for path in (ROOT / "include/pmukit").glob("*.h"))
    for enum in "PmuKind", "PmuFlag", "EventFlag", "PerfFlag", "HostFlag", "Scope", "Wakeup":
        members = re.findall(rf"^    PMK_{PREFIXES[enum]}_(\w+) =", native, flags=re.M)
        assert members == list(getattr(pmukit, enum).__members__)
    members = re.findall(r"^    PMK_VALUE_(\w+) =", native, flags=re.M)
    assert members == [*pmukit.ValueState.__members__, *pmukit.ValueFlag.__members__]


def test_struct_layouts(pmukit, perfmon):
    conditions = []
    for name, struct, fields in structs(pmukit._c, perfmon):
        if struct is not perfmon.perf_event_attr:
            conditions.append(f"sizeof({name}) == {ctypes.sizeof(struct)}")
        for field, kind in (field for field in fields if len(field) == 2):
            conditions.append(f"offsetof({name}, {field}) == {getattr(struct, field).offset}")
            conditions.append(f"sizeof((({name} *)0)->{field}) == {ctypes.sizeof(kind)}")
    assert_in_c(conditions)


def test_bit_fields(perfmon, tmp_path):
    source, expected = "", {}
    for name, struct, fields in structs(perfmon):
        for field, _, width in (field for field in fields if len(field) == 3):
            symbol, ours = f"bits{len(expected)}", struct.from_buffer(bytearray(200))
            setattr(ours, field, 2**width - 1)
            source += f"union {{ {name} it; char room[200]; }} {symbol} = "
            source += f"{{.it = {{.{field} = {2**width - 1}}}}};\n"
            expected[symbol] = field, bytes(ours)
    compile_c(source, "-shared", "-fPIC", "-o", tmp_path / "bits.so")
    library = ctypes.CDLL(str(tmp_path / "bits.so"))
    assert len(expected) > 30
    for symbol, (field, ours) in expected.items():
        assert (ctypes.c_char * len(ours)).in_dll(library, symbol).raw == ours, field


def test_signatures(pmukit, perfmon):
    def letter(declaration):
        kind = re.sub(r"\b(PMK_API|const) |\w+$", "", declaration.strip()).strip()
        known = {"char *": "s", "size_t": "z", "uint32_t": "u", "void": "v", "": ""}
        known |= {"uint64_t": "q", "pmk_value": "V"}
        return known.get(kind, "p" if "*" in kind else "i")

    text = "".join(path.read_text() for folder in INCLUDES for path in folder.glob("*/*.h"))
    declared = re.findall(r"^(\w[\w *]*\b(p[mf][km]_\w+))\(([^)]*)\);", text, flags=re.M)
    in_c = {
        name: letter(start) + ":" + "".join(map(letter, arguments.split(",")))
        for start, name, arguments in declared
    }
    in_c["pmk_perf_string"] = in_c["pmk_perf_string"].replace("s", "p")  # a buffer to write to
    ours = pmukit._c.SIGNATURES | perfmon._calls.SIGNATURES
    del ours["perfmon_event_open"]
    assert ours == {name: in_c[name] for name in ours}
