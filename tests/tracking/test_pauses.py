"""What a line belongs to when it comes long after the one before."""

import pytest

from tests.support import vocabulary as v
from tests.support.reading import Reading

HOUR = 3600
RUN = (v.banner("RUNNING", "a"), v.PARSING, v.TACTICS)
PASS = (v.TACTICS, v.DETECTED, v.GENERATED)
LONG_BUILD = "[TRT] [I] Engine generation completed in 90 seconds."
NO_PROFILE = "[TRT] [E] IBuilder::buildSerializedNetwork: Error Code 4: API Usage Error (Network has dynamic or shape inputs, but no optimization profile has been defined.)"


def follow(story, *, live):
    """A number in the story is a pause of that many seconds."""
    reading, second = Reading(), 0
    for item in story:
        if isinstance(item, int):
            second += item
            reading.wait(item if live else 0)
        else:
            reading.feed(v.stamped(second, item))
    return reading.end()


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize(
    ("story", "outcomes"),
    [
        ((*PASS, 11, v.CONTEXT, v.CALIBRATING, 20, *PASS, v.PEAK), ["succeeded"]),
        ((*PASS, 11, *PASS, v.PEAK), ["succeeded"]),
        ((v.TACTICS, v.NO_KERNEL, 40, v.GENERATED), ["succeeded"]),
        ((v.NO_KERNEL, 60, v.GENERATED), ["no_implementation", "succeeded"]),
        ((*RUN, v.NO_KERNEL, HOUR, v.GENERATED, v.BUILT, v.banner("PASSED", "a")), ["succeeded"]),
        (
            (v.LLM_START, v.NO_KERNEL, v.LLM_VERDICT, 24 * HOUR, NO_PROFILE, v.LLM_VERDICT),
            ["no_implementation", "invalid_shape"],
        ),
        (
            (v.banner("RUNNING", "a"), "[E] Unknown option: --fp16", HOUR, NO_PROFILE),
            ["bad_arguments", "invalid_shape"],
        ),
    ],
)
def test_builds(story, outcomes, live):
    assert follow(story, live=live).outcomes == outcomes


@pytest.mark.parametrize("live", [True, False])
def test_an_error_in_inference_does_not_fail_the_load_before_it(live):
    error = "[TRT] [E] 1: [runner.cpp::execute::391] Error Code 1: Cask (Cask convolution execution)"
    reading = follow((v.LOADED, 30, error), live=live)
    assert (reading.loads, reading.total("trt_runtime_errors_total")) == (["succeeded"], 1)


@pytest.mark.parametrize(
    ("story", "scanned", "live"),
    [
        ((*RUN, v.BUILT, 60, v.NOT_SAVED), ["file_io"], ["succeeded", "file_io"]),
        ((v.NO_KERNEL, 60, LONG_BUILD), ["succeeded"], ["no_implementation", "succeeded"]),
    ],
)
def test_a_correction_that_comes_after_the_wait_is_counted_on_top(story, scanned, live):
    assert follow(story, live=False).outcomes == scanned
    assert follow(story, live=True).outcomes == live
