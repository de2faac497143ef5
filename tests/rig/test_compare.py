"""compare on Linux's driver, where the simulated counts are known."""

import json


def test_a_gate_on_instructions_and_a_metric_across_passes(boot):
    machine = boot("skx")
    arguments = "-r2", "--exact", "-e", "instructions:u", "-M", "TopdownL1,TopdownL2", "--json"
    gate = "--fail-above", "instructions:u=1%"
    result = machine.run("pmukit", "compare", *arguments, *gate, "tick 100", "tick 102")
    assert result.returncode == 1, result.stderr
    report = json.loads(result.stderr)
    new = report["commands"][1]
    instructions = next(it for it in new["events"] if it["event"] == "instructions:u")
    assert round(instructions["change_percent"], 6) == 2 and instructions["significant"]
    assert new["runs"] == 2 and len(report["failures"]) == 1
    assert new["metrics"] and all(it["runs"] == 2 or it["error"] for it in new["metrics"])
