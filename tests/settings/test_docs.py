"""The pages on configuration and limits say what the code does, and links between pages lead somewhere."""

import re

import pytest

from tools import configuration_docs
from trtexporter.cli import config
from trtexporter.cli.options import OPTIONS
from trtexporter.cli.serve import serve
from trtexporter.metrics.catalogue import DROP_REASONS
from trtexporter.metrics.store import Store
from trtexporter.pipeline.pipeline import Pipeline

PAGE = configuration_docs.PAGE


def test_the_list_of_settings_is_current():
    assert PAGE.read_text() == configuration_docs.page(), "run: make configuration-docs"
    assert "`state_dir`" in PAGE.read_text()


def test_the_help_that_the_page_points_to_explains_every_setting():
    assert set(OPTIONS) <= {option.name for option in serve.params if option.help}


def test_the_example_file_is_accepted(tmp_path):
    (tmp_path / "example.yaml").write_text(re.search("```yaml\n(.*?)```", PAGE.read_text(), re.DOTALL)[1])
    settings = config.load(str(tmp_path / "example.yaml"))
    Pipeline(Store(), messages=settings["messages"])
    assert len(settings["inputs"]) == 3


def test_every_drop_reason_is_explained():
    limits = PAGE.with_name("guarantees.md").read_text()
    assert sorted(re.findall(r"^\| `(\w+)` \| .+ \|$", limits, re.MULTILINE)) == sorted(DROP_REASONS)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", sorted([*PAGE.parents[1].glob("*.md"), *PAGE.parent.glob("*.md")]), ids=lambda page: page.name
)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"
