"""The fuzzer is not run in CI, so its checks are kept in working order here."""

import pytest

from tests.support.fuzz_targets import TARGETS, target


@pytest.mark.parametrize("name", TARGETS)
def test_each_target_holds_for_its_seeds(name):
    check, seeds = target(name)
    assert seeds
    for seed in seeds:
        check(seed)
