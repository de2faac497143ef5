"""Runs walk.c, and reads what it saw."""

import collections

from support import BUILD, run

PROGRAMS = BUILD / "tests" / "pfm4"
CORE, UNCORE, OS_GENERIC = 1, 2, 3

Pmu = collections.namedtuple("Pmu", "id name type present description events stuck")


def walk(*arguments, **env):
    result = run(PROGRAMS / "pfm4_walk", *arguments, env=env)
    assert result.returncode == 0, result.stderr
    pmus = []
    for kind, *words in (line.split("\t") for line in result.stdout.splitlines()):
        if kind == "PMU":
            same = pmus and pmus[-1].description == words[4]
            events = pmus[-1].events if same else {}
            pmus.append(
                Pmu(int(words[0]), words[1], int(words[2]), words[3] == "1", words[4], events, {})
            )
        elif kind == "EVENT":
            pmus[-1].events[words[0].upper()] = [column.split() for column in words[1:]]
        else:
            pmus[-1].stuck[words[0]] = int(words[1])
    return pmus


def present(**env):
    return {pmu.name: pmu for pmu in walk(**env) if pmu.present}
