"""What a command costs in CPU time and memory."""

import pathlib
import subprocess


def run_once(command: tuple[str | pathlib.Path, ...]) -> tuple[float, float]:
    """Seconds and KiB. GNU time starts the command, since a child of Python would report Python's
    own memory."""
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%U %S %M", *command],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        check=True,
    )
    user, system, kilobytes = map(float, done.stderr.splitlines()[-1].split())
    return user + system, kilobytes


def measure(*command: str | pathlib.Path, runs: int = 1) -> str:
    """The least CPU time of some runs, the greatest if there are several, and the peak memory."""
    seconds, kilobytes = zip(*(run_once(command) for _ in range(runs)), strict=True)
    greatest = f" to {max(seconds):.2f}" if runs > 1 else ""
    return f"{min(seconds):6.2f}{greatest} s {max(kilobytes) / 1024:5.1f} MiB"
