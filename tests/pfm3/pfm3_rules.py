"""The Itanium family's rules, from the reference tables alone, to check answers with."""

import csv
import functools

from support import SHARED


@functools.cache
def table(model):
    """One row for each event, with its unit masks' rows under `masks`."""
    events = []
    with open(SHARED / f"facts/pfm3/events/{model}.tsv") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            row["code"], row["umask"] = int(row["code"], 0), int(row["umask"], 0)
            row["counters"] = [int(n) for n in row["counters"].split(",")]
            row["set"] = row.get("table_set", row["set"])
            if row["umask_name"] == "-":
                events.append({**row, "masks": []})
            else:
                events[-1]["masks"].append(row)
    return events


def sets_hold(model, placed):
    """Whether the cache events among `placed`, a dict by counter, are wired as they need."""
    for counter, event in placed.items():
        if event["group"] == "-":
            continue
        anchor = 5 if event["group"] == "L1" else 4
        if model == "montecito" and anchor == 4:
            anchor = {4: 4, 5: 4, 8: 4, 6: 6, 7: 6, 9: 6}.get(counter)
        leader = placed.get(anchor)
        if not leader or (leader["group"], leader["set"]) != (event["group"], event["set"]):
            return False
        shares_umask = model == "itanium2" and event["group"] == "L2" and event["set"] in "0345"
        if shares_umask and event["umask"] not in (0, leader["umask"]):
            return False
    cancels = (0xA0, 0xA8, 0xAC) if model == "itanium2" else (0xE0, 0xE2)
    return sum(e["group"] == "L2" and e["code"] in cancels for e in placed.values()) <= 1


def is_valid(model, events, counters, unavailable):
    return (
        len(set(counters) - set(unavailable)) == len(events)
        and all(n in event["counters"] for n, event in zip(counters, events))
        and sets_hold(model, dict(zip(counters, events)))
    )


def watched(ranges, start, end):
    """Whether the debug registers, as the hardware reads them, watch all of a range."""
    blocks = []
    for address, mask in zip(ranges["rr_br"][::2], ranges["rr_br"][1::2]):
        size = (~mask[2] & (1 << 56) - 1) + 1
        blocks.append((address[2] & -size, (address[2] & -size) + size))
    reached = start
    for low, high in sorted(blocks):
        if low <= reached < high:
            reached = high
    return reached >= end
