"""No line may cost more than its length explains: a pattern that backtracks holds up the whole process.

Python cannot count a pattern's steps, so these compare processor time with that of a shorter line of the same
make. At 16 times the length, linear work is 16 times as much and quadratic work 256 times.
"""

import random
import re
import time
from functools import partial

import pytest

from tests.support.patterns import example_of
from trtexporter.decode import safe_text, syslog
from trtexporter.decode.envelopes import cloudwatch, stern, unwrapping
from trtexporter.decode.envelopes.envelope import EnvelopeState
from trtexporter.decode.lines import split_at_breaks
from trtexporter.decode.shapes import shape_of
from trtexporter.dialects.dialect import Dialect, Rule
from trtexporter.dialects.levels import begins_message
from trtexporter.dialects.registry import DIALECTS
from trtexporter.dialects.rulebook import Rulebook, first_to_fit

SHORT, LONG = 520, 8_320
TOO_LITTLE_TO_COMPARE = 0.01
FILLERS = ("7", "a", "A", " ", ".", "-", "/", '"', "[", "7 ", "a.", " -a", "a=", " (7)")


def cost(work, line):
    began = time.thread_time()
    work(line)
    return time.thread_time() - began


def stretched(parts, rng):
    """Functions from a length to a line: `parts` with something repeated between or inside them."""
    line = "".join(parts)
    seams = {len("".join(parts[:count])) for count in range(len(parts) + 1)}
    pairs = [(seam, filler) for seam in seams for filler in (*FILLERS, *filter(None, parts), line)]
    for _ in range(12):
        cut = rng.randint(1, len(line))
        pairs.append((cut, line[max(0, cut - rng.choice([1, 1, 2, 5, 12])) : cut]))
    for cut, filler in pairs:
        yield lambda size, cut=cut, filler=filler: line[:cut] + filler * (size // len(filler)) + line[cut:]


def costly_lines(work, parts, rng):
    """A pause of the machine can only add time, so a suspect must be found out again and again."""
    for line_of in stretched(parts, rng):
        short, long = line_of(SHORT), line_of(LONG)
        if all(is_out_of_proportion(work, short, long) for _ in range(4)):
            yield line_of(40)


def is_out_of_proportion(work, short, long):
    spent = cost(work, long)
    return spent > TOO_LITTLE_TO_COMPARE and spent > 80 * cost(work, short)


def costly_for_rules(dialects, rules, rng):
    rulebook = Rulebook(dialects)

    def read(numbers, line):
        return first_to_fit(rulebook.candidates(shape_of(line.encode()).decode(), numbers, awake=True), line)

    for rule in rules:
        numbers = tuple(n for n, literal in enumerate(rulebook.literals) if rule.literal.endswith(literal))
        parts = example_of(rule.before, rng), rule.literal, example_of(rule.after, rng)
        yield from costly_lines(partial(read, numbers), parts, rng)


@pytest.mark.parametrize("dialect", DIALECTS, ids=lambda dialect: dialect.rules[0].literal[:20])
def test_every_rule(dialect):
    assert list(costly_for_rules(DIALECTS, (*dialect.rules, *dialect.fallbacks), random.Random(0))) == []


@pytest.mark.parametrize(
    "rule",
    [
        Rule("slow: ", r"(.*?\d+)x$", ()),
        Rule("slow: ", "", lambda found: re.search(r"(\d+) \w+\.cc", found.string) and ()),
    ],
    ids=["in its pattern", "in its function"],
)
def test_a_slow_rule_is_found(rule):
    assert next(costly_for_rules([Dialect((rule,))], [rule], random.Random(0)), None)


@pytest.mark.parametrize(
    ("work", "patterns"),
    [
        (safe_text.redact, [form.pattern for form in safe_text._FORMS]),
        (lambda line: syslog.split(line.encode()), [header.pattern.decode() for header in syslog._HEADERS]),
        (
            lambda line: unwrapping.unwrap(line.encode(), EnvelopeState()),
            [f"(?x){form.pattern.decode()}" for form in (*[unwrapping._PREFIX] * 12, cloudwatch.PREFIX)]
            + [stern.MAY_BEGIN.pattern.decode()],
        ),
        (lambda line: (split_at_breaks(line.encode()), begins_message(line)), [r"\[I\] &&&& \d\d:\d\d:\d\d"]),
    ],
    ids=["credentials", "syslog", "envelopes", "breaks"],
)
def test_what_every_line_passes_through(work, patterns):
    rng = random.Random(0)
    assert [line for each in patterns for line in costly_lines(work, (example_of(each, rng),), rng)] == []
