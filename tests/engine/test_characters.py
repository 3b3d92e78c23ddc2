"""Short, coarse runs of the characters of `benchmarks/characters.py`."""

import numpy as np
import pytest

from characters import perform


@pytest.mark.parametrize("name", ["man", "fox"])
def test_a_character_follows_its_clip_without_crossing(data, name):
    run = perform(data / "characters", name, cell_size=0.06, duration=0.8)
    assert run.crossings == 0
    assert run.most_contacts > 0
    assert np.linalg.norm(run.frames[-1] - run.frames[24], axis=1).max() > 0.2


def test_a_fist_closes_and_opens_without_crossing_or_sticking(data):
    run = perform(data / "characters", "hand", cell_size=0.01, duration=2.3)
    assert run.crossings == 0
    assert run.most_contacts > 10
    assert run.final_contacts == 0
    moves = np.linalg.norm(run.frames - run.frames[0], axis=2).max(axis=1)
    assert moves[60] > 0.1
    assert moves[-1] < 1.5e-3
