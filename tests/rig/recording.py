"""Brings what `pmukit host --record` saves in a guest over to this machine."""


def files_of(machine):
    """A map from each path of the recording to its text."""
    machine.output("pmukit host --record host && cd host && grep -r '' . >../host.txt")
    lines = {}
    for line in machine.read("host.txt").splitlines():
        path, _, content = line.removeprefix("./").partition(":")
        lines.setdefault(path, []).append(content)
    return {path: "\n".join(content) for path, content in sorted(lines.items())}


def record(machine, folder):
    """Writes the recording in `folder`, for --host."""
    for name, text in files_of(machine).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{text}\n")
    return folder
