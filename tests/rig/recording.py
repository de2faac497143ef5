"""Brings what `pmukit host --record` saves in a guest over to this machine."""


def files_of(machine):
    """A map from each path of the recording to its text."""
    machine.output("pmukit host --record host && cd host && grep -r '' . >../host.txt")
    lines = {}
    for line in machine.read("host.txt").splitlines():
        path, _, content = line.removeprefix("./").partition(":")
        lines.setdefault(path, []).append(content)
    return {path: "\n".join(content) for path, content in sorted(lines.items())}
