"""Describes the libraries' ABI, and compares it with the baselines in this folder.

As a program, `baseline.py BUILD_FOLDER` renews the baselines.
"""

from __future__ import annotations

import pathlib
import re
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as xml

HERE = pathlib.Path(__file__).resolve().parent
ROOT = HERE.parent.parent

# Each library, and the folders that hold its headers. BUILD stands for the build folder.
LIBRARIES = {
    "libpmukit.so.0": ["include/pmukit"],
    "libpfm.so.4": ["compat/pfm4/include/perfmon", "BUILD/compat/pfm4/include/perfmon"],
    "libpfm.so.3": ["compat/pfm3/perfmon"],
    "libpmc.so.1": ["include"],
}
CONSTANT = re.compile(r"\b(?:PMK|PFM|PFMLIB|PMC)_[A-Z0-9_x]+\b")
NOT_FIXED = {"PMK_API", "PMK_VERSION", "PFM_PMU_MAX"}


def output(*command: object, source: str | None = None) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout


def headers_of(library: str, build: pathlib.Path) -> list[pathlib.Path]:
    folders = [ROOT / folder.replace("BUILD", str(build)) for folder in LIBRARIES[library]]
    return sorted(header for folder in folders for header in folder.glob("*.h"))


def describe(library: pathlib.Path, headers: list[pathlib.Path]) -> xml.Element:
    """What abidw finds, less all that a program cannot see, in an order that suits a diff.

    abidw's own ways to drop private types also drop the parameters that point to them.
    """
    options = "--no-corpus-path --no-elf-needed --no-parameter-names --drop-undefined-syms"
    corpus = xml.fromstring(output("abidw", *options.split(), "--type-id-style", "hash", library))
    public = {header.parts[-2:] for header in headers}
    types: dict[str, xml.Element] = {}
    functions = []
    for unit in corpus.findall("abi-instr"):
        corpus.remove(unit)
        functions += unit.findall("function-decl[@elf-symbol-id]")
        for entry in unit.findall("*[@id]"):
            is_public = pathlib.Path(entry.get("filepath", "")).parts[-2:] in public
            if entry.tag == "class-decl" and not is_public:
                del entry[:]
                entry.attrib.pop("size-in-bits", None)
                entry.set("is-declaration-only", "yes")
            types[entry.attrib["id"]] = entry

    reached: dict[str, xml.Element] = {}
    waiting = list(functions)
    while waiting:
        for node in waiting.pop().iter():
            for place in ("filepath", "line", "column"):
                node.attrib.pop(place, None)
            for key in (node.get("type-id", ""), node.get("naming-typedef-id", "")):
                if key in types and key not in reached:
                    reached[key] = types[key]
                    waiting.append(types[key])

    unit = xml.SubElement(corpus, "abi-instr", {"address-size": "64", "language": "LANG_C11"})
    unit.extend(sorted(reached.values(), key=lambda it: (it.tag, it.get("name", ""), it.get("id"))))
    unit.extend(sorted(functions, key=lambda it: it.attrib["name"]))
    return corpus


def has_types(corpus: xml.Element) -> bool:
    return corpus.find(".//function-decl") is not None


def text_of(corpus: xml.Element) -> str:
    xml.indent(corpus, " ")
    return xml.tostring(corpus, encoding="unicode") + "\n"


def forget_additions(new: xml.Element, old: xml.Element) -> None:
    """Takes out of `new` the additions that abidiff would report."""
    # A struct whose first member is its size may grow at the end.
    for before in old.iterfind(".//class-decl/data-member[1]/var-decl[@name='size']/../.."):
        size = before.attrib["size-in-bits"]
        for after in new.iterfind(f".//class-decl[@name='{before.get('name')}'][@size-in-bits]"):
            for member in after.findall("data-member"):
                if int(member.attrib["layout-offset-in-bits"]) >= int(size):
                    after.remove(member)
                    after.set("size-in-bits", size)
    # The last enumerator of a list may move up.
    for enumeration in old.iterfind(".//enum-decl"):
        for enumerator in enumeration.findall("enumerator"):
            if enumerator.get("name") in NOT_FIXED:
                for moved in new.iterfind(f".//enumerator[@name='{enumerator.get('name')}']"):
                    moved.attrib = enumerator.attrib


def breaks(baseline: pathlib.Path, corpus: xml.Element) -> str:
    """abidiff's report on what would break a program that was built for the baseline, or ''."""
    forget_additions(corpus, xml.parse(baseline).getroot())
    with tempfile.NamedTemporaryFile("w", suffix=".abi") as now:
        now.write(text_of(corpus))
        now.flush()
        command = ["abidiff", "--no-added-syms", "--no-default-suppression", baseline, now.name]
        result = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    return f"{result.stdout}{result.stderr}status {result.returncode}" if result.returncode else ""


def constants(headers: list[pathlib.Path]) -> list[str]:
    """Lines `NAME VALUE`. abidiff sees neither macros nor the enumerators of flags."""
    options = ["-xc", *{f"-I{header.parent.parent}" for header in headers}]
    includes = "".join(f'#include "{header}"\n' for header in headers)
    macros = re.findall(
        r"#define (\w+) \S", output("cc", *options, "-E", "-dM", "-", source=includes)
    )
    enumerators = CONSTANT.findall(output("cc", *options, "-E", "-P", "-", source=includes))
    names = sorted({*filter(CONSTANT.fullmatch, macros), *enumerators} - NOT_FIXED)
    prints = "".join(f'printf("{name} %lld\\n", (long long)({name}));\n' for name in names)
    with tempfile.TemporaryDirectory() as folder:
        source = f"#include <stdio.h>\n{includes}int main(void) {{\n{prints}}}\n"
        output("cc", *options, "-o", f"{folder}/constants", "-", source=source)
        return output(f"{folder}/constants").splitlines()


def renew(build: pathlib.Path) -> None:
    for library in LIBRARIES:
        headers = headers_of(library, build)
        corpus = describe(build / "lib" / library, headers)
        if not has_types(corpus):
            sys.exit(f"{library} has no debugging information: build it with -g")
        (HERE / f"{library}.abi").write_text(text_of(corpus))
        (HERE / f"{library}.constants").write_text("\n".join(constants(headers)) + "\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    renew(pathlib.Path(sys.argv[1]).resolve())
