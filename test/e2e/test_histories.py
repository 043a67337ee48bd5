"""Random histories on a real control plane: the plan foretells each write, and nothing is lost.

These seeds take every kind of step, and meet every kind of disturbance. KEELSON_SEED picks others;
hack/histories runs thousands.
"""

import os

import pytest
from histories.history import API_RESTART_PERIOD, STEPS, run_history, script
from histories.lane import Lane
from histories.losses import Lost

FIRST = (int(os.environ.get("KEELSON_SEED", "1")) - 1) * API_RESTART_PERIOD + 1

pytestmark = pytest.mark.xdist_group("histories")


@pytest.fixture(scope="module")
def lane(keelson, tmp_path_factory, isolated_from_the_user):
    lane = Lane(keelson, tmp_path_factory.mktemp("lane"))
    yield lane
    lane.close()


@pytest.mark.parametrize("seed", range(FIRST, FIRST + len(STEPS)))
def test_a_history_goes_as_planned_and_loses_nothing(lane, seed):
    run_history(lane, seed)


def test_a_history_loses_something_when_nothing_is_retained(lane):
    with pytest.raises(Lost, match="nobody asked for that"):
        for seed in range(2, 60):
            if script(seed)[0] == ("drop", None):
                run_history(lane, seed, retain=[])
