"""Sampling on this machine's kernel."""

import pytest
from counting import CHILDREN, WATCH


def test_samples_at_a_period(anyone):
    answer = anyone.probe(WATCH, "start hits=1050 stop take read", period=100, chain=1)
    assert answer["samples"] == answer["at_watched"] == answer["chained"] == 10
    assert (answer["periods"], answer["lost"], answer["reads"][0][0]["count"]) == (1000, 0, 1050)


def test_page_faults_at_a_period(anyone):
    assert anyone.probe("page-faults", "start faults=1000 stop take", period=100)["samples"] == 10


def test_records_that_wrap_around_the_buffer(anyone):
    steps = "start " + "hits=50 take " * 100
    answer = anyone.probe(WATCH, steps, period=1, buffer_size=4096)
    assert (answer["samples"], answer["at_watched"], answer["lost"]) == (5000, 5000, 0)


def test_every_sample_is_seen_or_reported_lost(anyone):
    answer = anyone.probe(WATCH, "start hits=4999 take hits=1 take", period=1, buffer_size=4096)
    assert answer["lost"] == answer["lost_records"] == 5000 - answer["samples"] > 0


def test_a_signal_for_each_overflow(anyone):
    assert anyone.probe(WATCH, "start hits=1000 stop", period=100, signal=1)["signals"] == 10


@pytest.mark.parametrize("hits, wakeup", [(4, 0), (6, 1)])
def test_wakeup(me, hits, wakeup):
    assert me.probe(WATCH, f"start hits={hits} poll", period=1, wakeup=5)["wakeup"] == wakeup


def test_children_are_sampled_on_every_cpu(anyone, two_cpus):
    steps = "start cpu={} child:hits=20 cpu={} thread:hits=30 stop take read".format(*two_cpus)
    answer = anyone.probe(WATCH, steps, period=1, flags=CHILDREN)
    assert answer["samples"] == answer["reads"][0][0]["raw"] == 50
    assert answer["reads"][0][0]["count"] == 50


def test_frequency(anyone):
    answer = anyone.probe("task-clock", "start spin=100 stop take", frequency=1000)
    assert answer["samples"] > 20 and answer["periods"] == answer["samples"] * 1_000_000


@pytest.mark.parametrize(
    "options, status",
    [
        ({"period": 1, "frequency": 1}, "argument"),
        ({"frequency": 10**9}, "value"),
        ({"period": 1 << 63}, "value"),
        ({"period": 1, "buffer_size": 1 << 40}, "limit"),
    ],
)
def test_bad_requests(me, options, status):
    assert me.probe("task-clock", **options)["status"] == status


def test_example(anyone):
    lines = anyone.run("sample").stdout.splitlines()
    assert len(lines) > 1 and lines[-1] == f"{len(lines) - 1} samples, 0 lost"
