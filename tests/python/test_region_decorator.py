"""What `pmukit.region` can decorate."""

import functools

import pytest


def test_static_and_class_methods_stay_such(pmukit):
    class Solver:
        @pmukit.region
        @staticmethod
        def twice(number):
            return 2 * number

        @pmukit.region("make")
        @classmethod
        def make(cls):
            return cls()

    assert Solver.make().twice(2) == Solver.twice(2) == 4


def test_a_callable_with_no_name_needs_one(pmukit):
    with pytest.raises(TypeError, match="no name of its own"):
        pmukit.region(functools.partial(max, 1))
    assert pmukit.region("most")(functools.partial(max, 1))(2) == 2
