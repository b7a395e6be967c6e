import pytest

from tests.support import logs
from tests.support.reading import Reading, read
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import Message

LICENCE = Message("licence", contains="licence (expired)", reason="bad_arguments")


@pytest.mark.parametrize("line", ["vendor: licence (expired)", "[TRT] [E] plugin says: licence (expired)"])
def test_a_users_reason_explains_a_failure_and_outweighs_ours(line):
    reading = read(f"{logs.build_start()}{line}\n{logs.build_failure()}", messages=[LICENCE])
    assert (reading.build.reason, reading.build.evidence) == ("bad_arguments", line)
    assert reading.total("trtexporter_unrecognised_errors_total") == 0


def test_a_users_reason_fails_nothing_by_itself():
    log = f"{logs.build_start()}licence (expired)\n{logs.build_success()}"
    assert read(log, messages=[LICENCE]).outcomes == ["succeeded"]


def test_lines_are_counted_once_each_inside_any_envelope():
    log = "warm-up 1 warmup 2\n2026-03-14T09:00:00.1Z stdout F warmup 3\nno warmup 4\nwarmup\n5\n"
    reading = read(log, messages=[Message("warmup", pattern=r"^warm-?up\s\d+")])
    assert reading.total("trt_messages_total", message="warmup") == 2


@pytest.mark.parametrize(
    "pattern", ["warmup.*", "warmup.+$", r"warmup[\w ]*", "(?i)WARMUP.*", "(*UTF8)warmup.*", "x|warmup.*"]
)
def test_a_pattern_with_an_open_end_hits_a_line_once_and_not_at_each_byte(pattern):
    messages, log = [Message("warmup", pattern=pattern)], b"a warmup of many words\nnone\n" * 3
    assert len(Reading().pipeline.compile(messages).finder.hits(log).ends) == 3
    assert read(log, messages=messages).total("trt_messages_total", message="warmup") == 3


@pytest.mark.parametrize("pattern", ["^x|^a.b$", r"\Aa\Wb\z", r"(?i)^A\$B$|^y", "(^|-)a[$^]b", "^a[^]^]b"])
@pytest.mark.parametrize("form", ["{}\n", "{}\r\n", "2026-03-14T09:00:00.1Z stdout F {}\n"])
def test_every_anchor_holds_at_the_lines_own_ends(pattern, form):
    reading = read(form.format("a$b") + form.format("not a$b"), messages=[Message("m", pattern=pattern)])
    assert reading.total("trt_messages_total", message="m") == 1


@pytest.mark.parametrize("pattern", [r"\Qa^b(", r"^[^:]*$"])
def test_an_open_quote_and_a_pattern_that_fits_an_empty_line_count_only_their_line(pattern):
    reading = read("a^b(\n\nkey: value\n", messages=[Message("m", pattern=pattern)])
    assert reading.total("trt_messages_total", message="m") == 1


@pytest.mark.parametrize("typed", ["expir\xe9e", "expire\u0301e"])
def test_plain_text_matches_however_its_accents_are_encoded(typed):
    reading = read("expir\xe9e\nexpire\u0301e\nexpiree\n", messages=[Message("licence", contains=typed)])
    assert reading.total("trt_messages_total", message="licence") == 2


@pytest.mark.parametrize(
    "message",
    [
        Message("mine", pattern="(open"),
        Message("mine", pattern="a*"),
        Message("mine", pattern=r"(a)\1"),
        Message("mine", pattern="a" * 2000),
        Message("mine", pattern="a", contains="b"),
        Message("mine"),
        Message("licence", contains="again"),
    ],
)
def test_a_bad_message_is_refused_by_name(message):
    with pytest.raises(SetupError, match=repr(message.name)):
        Reading(messages=[LICENCE, message])
