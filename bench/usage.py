"""What a command costs in CPU time and memory."""

import pathlib
import subprocess


def measure(*command: str | pathlib.Path) -> str:
    """CPU time and peak memory. GNU time starts the command, since a child of Python would report
    Python's own memory."""
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%U %S %M", *command],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        check=True,
    )
    user, system, kilobytes = map(float, done.stderr.splitlines()[-1].split())
    return f"{user + system:6.2f} s {kilobytes / 1024:5.1f} MiB"
