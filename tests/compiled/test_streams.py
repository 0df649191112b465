import copy
import pickle

import numpy as np
import pytest
from numpy.random import MT19937, Generator, default_rng
from numpy.testing import assert_array_equal

from samplescope.engine.seeding import MAX_SEED, Purpose, rng_at, trial_rng
from samplescope.numerics.draws import ziggurat


@pytest.mark.parametrize("seed", [0, 1, MAX_SEED])
def test_compiled_normals_are_numpys_to_the_bit_and_leave_the_same_state(seed):
    assert ziggurat.agrees_with_numpy()
    ours, theirs = default_rng(seed), default_rng(seed)
    for rng in (ours, theirs):
        rng.integers(10, dtype=np.uint32)  # leaves half a word in the generator
    draws = ziggurat.standard_normal(ours, 200_000, 5)
    assert_array_equal(draws, theirs.standard_normal((200_000, 5)))
    assert draws.min() < -ziggurat.TAIL < ziggurat.TAIL < draws.max()
    assert ours.bit_generator.state == theirs.bit_generator.state


def test_numpy_draws_for_other_generators_and_wherever_the_kernel_disagrees(monkeypatch):
    found = ziggurat.standard_normal(Generator(MT19937(0)), 1000, 5)
    assert_array_equal(found, Generator(MT19937(0)).standard_normal((1000, 5)))
    wrong = 1.001 * ziggurat.layer_table()
    monkeypatch.setattr(ziggurat, "layer_table", lambda: wrong)
    monkeypatch.setattr(ziggurat, "agrees_with_numpy", ziggurat.agrees_with_numpy.__wrapped__)
    found = ziggurat.standard_normal(default_rng(0), 1000, 5)
    assert_array_equal(found, default_rng(0).standard_normal((1000, 5)))


@pytest.mark.parametrize("seed", [0, 7, MAX_SEED])
def test_a_trials_generator_is_the_one_at_its_address(seed):
    for purpose in Purpose:
        for n in (1, 350, 10**7, 2**32):
            for trial in (0, 255, 256, 70_001, 2**32 - 1, 2**32):
                found, expected = (f(seed, purpose, n, trial) for f in (trial_rng, rng_at))
                assert found.bit_generator.state == expected.bit_generator.state


def test_a_trials_generator_spawns_and_copies_as_numpys_does():
    def uses(rng):
        first, sequence = rng.spawn(2), rng.bit_generator.seed_seq
        copies = [pickle.loads(pickle.dumps(rng)), copy.deepcopy(rng)]
        children = [*first, *copies, *(each.spawn(1)[0] for each in [rng, *copies])]
        draws = [each.random() for each in children]
        return type(rng), draws, sequence.spawn_key, list(sequence.generate_state(3))

    assert uses(trial_rng(3, Purpose.FIT, 50, 9)) == uses(rng_at(3, Purpose.FIT, 50, 9))
