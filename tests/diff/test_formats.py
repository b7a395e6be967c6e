"""Each format, read by a real reader: GitHub's Markdown parser, a JUnit parser and a browser."""

from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import logs, server_logs, vocabulary
from tests.support.components import require_module
from tests.support.reading import Reading
from tests.support.runs import Layer, trtexec
from trtexporter.decode.safe_text import plain
from trtexporter.reports import markdown
from trtexporter.reports.document import Row, Section

NAMES = [
    "q || k",
    "<script>document.title='run'</script>",
    "[a](https://example.com) *b* `c` _d_ \\| &lt;",
    "@all #1 me@example.com",
    "]]>\x1b[2J\u202e",
]
OLD = trtexec(layers=[Layer(name) for name in NAMES]) + trtexec("bert")
NEW = trtexec(qps=300, layers=[Layer(name, 0.5) for name in NAMES]) + logs.failed("<b>&")
SHOWN = [*(plain(name.replace("\x1b[2J", "")) for name in NAMES), "<b>&"]
OWN_TAGS = {"root", "h3", "p", "blockquote", "table", "thead", "tbody", "tr", "th", "td", "strong", "code"}


def rendered(text):
    cmarkgfm = require_module("cmarkgfm")
    html = cmarkgfm.github_flavored_markdown_to_html(text, options=cmarkgfm.Options.CMARK_OPT_UNSAFE)
    root = ElementTree.fromstring(f"<root>{html}</root>")
    assert {element.tag for element in root.iter()} <= OWN_TAGS
    return root


def texts(root, tag):
    return ["".join(element.itertext()) for element in root.iter(tag)]


def test_names_stay_text_in_markdown(commands):
    root = rendered(commands.diff(OLD, NEW, "--format=markdown").stdout)
    assert set(SHOWN) <= set(texts(root, "td"))
    assert "regressed" in texts(root, "strong")
    # The sites make no mention or reference inside code.
    assert NAMES[3] in texts(root, "code")


@given(
    st.lists(
        st.sampled_from([*"\\`*_[]()<>|~$&#!@:.-+=1a ", "www.", "http://", "a@b.co", "amp;"]), min_size=1
    ).map("".join)
)
def test_any_text_survives_markdown(text):
    text = text.strip() or "a"
    root = rendered(markdown.render([Section(f"{text} x", ("A", "B"), [Row((text, "x"))] * 2, [text])]))
    assert (texts(root, "h3"), texts(root, "td"), texts(root, "p")) == (
        [f"{text} x"],
        [text, "x"] * 2,
        [text],
    )


def test_markdown_fits_a_comment_unless_all_is_asked_for(commands):
    log = "".join(trtexec(f"m{n}", layers=[Layer(f"{i}" + "x" * 900) for i in range(10)]) for n in range(10))
    assert len(commands.scan(log, "--layers", "--format=markdown").stdout) <= 65_536
    assert len(commands.scan(log, "--layers", "--format=markdown", "--all").stdout) > 65_536


def cases(xml):
    (suite,) = require_module("junitparser").JUnitXml.fromstring(xml.encode())
    found = {(case.classname, case.name): case for case in suite}
    assert (suite.tests, suite.failures) == (len(found), sum(case.is_failure for case in found.values()))
    return found


def test_junit_fails_just_what_the_check_fails(commands):
    found = cases(commands.diff(OLD, NEW, "--format=junit").stdout)
    failed = {key: case.result[0] for key, case in found.items() if case.is_failure}
    assert sorted((model, name.split()[-1]) for model, name in failed) == [
        ("<b>&", "failed"),
        ("bert", "missing"),
        ("bert", "missing"),
        ("resnet", "layers"),
        ("resnet", "throughput"),
    ]
    assert "OutOfMemory" in failed["<b>&", "fp16 build failed"].text
    assert not any(
        case.is_failure for case in cases(commands.diff(OLD, OLD, "--format=junit").stdout).values()
    )
    assert any(
        case.is_failure
        for case in cases(commands.diff(OLD, "", "--format=junit", "--allow-missing").stdout).values()
    )


def test_junit_has_every_build_however_many(commands):
    found = cases(
        commands.scan(logs.passed() * 70 + logs.failed() + logs.build_start("open"), "--format=junit").stdout
    )
    assert (
        len(found),
        sum(c.is_failure for c in found.values()),
        sum(c.is_skipped for c in found.values()),
    ) == (72, 1, 1)


def test_names_stay_text_in_junit_and_on_a_terminal(commands):
    assert all(
        name in "".join(ElementTree.fromstring(commands.diff(OLD, NEW, "--format=junit").stdout).itertext())
        for name in SHOWN[:-1]
    )
    assert all(name in commands.diff(OLD, NEW).stdout for name in SHOWN)


@pytest.mark.parametrize("form", ["table", "markdown", "html", "junit", "json"])
def test_a_report_in_a_ci_log_counts_nothing(commands, form):
    new = NEW + server_logs.not_loaded(1, "ranker") + f"2026-03-14 09:00:00 {vocabulary.NO_KERNEL}\n"
    printed = (
        commands.diff(OLD, new, f"--format={form}").stdout + commands.scan(new, f"--format={form}").stdout
    )
    assert all(words in printed for words in ("OutOfMemory", "failed to load", "Could not find any"))
    reading = Reading().feed(printed).end()
    assert (reading.results, reading.errors) == ([], [])
