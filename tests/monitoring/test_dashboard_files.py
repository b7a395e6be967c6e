import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.components import TOOLS, require, require_file, require_module
from tests.support.dashboards import DEPLOY, all_panels, dashboards, panels_of


@pytest.mark.filterwarnings("ignore:Prefer using dashboardv2")  # Grafana 11 cannot read that format.
def test_generated_files_are_current():
    require_module("grafana_foundation_sdk")  # It needs Python 3.11.
    from tools.monitoring.files import generated_files

    root, generated = DEPLOY.parent, generated_files()
    stale = [name for name, text in generated.items() if (root / name).read_text(encoding="utf-8") != text]
    assert not stale, "run `make monitoring`"
    committed = [*DEPLOY.glob("grafana/*.json"), *DEPLOY.glob("helm/*/files/dashboards/*")]
    assert {str(path.relative_to(root)) for path in committed} <= set(generated)


def test_dashboards_fit_grafanas_schema_and_misspelt_ones_do_not(tmp_path):
    modules = TOOLS / "grafana-schema" / "node_modules"
    require_file(modules / "@grafana/schema")
    compiler = require_file(modules / "typescript/bin/tsc")
    (tmp_path / "node_modules").symlink_to(modules)
    shutil.copy(Path(__file__).with_name("schema.ts"), tmp_path)
    texts = {name: json.dumps(board, indent=1) for name, board in dashboards().items()}
    mistakes = {
        "panel_key": ('"gridPos"', '"gridPosition"'),
        "option": ('"graphMode"', '"grafMode"'),
        "enum": ('"drawStyle": "bars"', '"drawStyle": "bar"'),
    }
    texts |= {name: texts["overview"].replace(*mistake) for name, mistake in mistakes.items()}
    for name, text in texts.items():
        source = f'import type {{ Dashboard }} from "./schema";\nexport const board: Dashboard = {text};\n'
        (tmp_path / f"{name}.ts").write_text(source)
    flags = "--strict --noEmit --skipLibCheck --target es2022 --moduleResolution node10"
    command = [require("node"), compiler, *flags.split(), *tmp_path.glob("*.ts")]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert set(re.findall(r"^(\w+)\.ts\(", report, re.MULTILINE)) == set(mistakes), report


def test_every_panel_has_a_description_and_every_value_a_unit():
    for title, panel in all_panels().items():
        assert panel["description"], title
        config = panel["fieldConfig"]
        if panel["type"] != "table":
            assert config["defaults"]["unit"], title
            continue
        columns = {o["matcher"]["options"]: {p["id"] for p in o["properties"]} for o in config["overrides"]}
        for name, heading in panel["transformations"][-1]["options"]["renameByName"].items():
            assert not name.startswith("Value") or columns[heading] & {"unit", "mappings"}, (title, heading)
        assert panel["options"]["sortBy"][0]["displayName"] in columns, title


@pytest.mark.parametrize("name", dashboards())
def test_variables_and_link_targets_exist(name):
    board = dashboards()[name]
    text = json.dumps(board)
    used = set(re.findall(r"\$\{?([a-z]+)", text))
    assert used == {variable["name"] for variable in board["templating"]["list"]}
    assert set(re.findall(r'"/d/([\w-]+)', text)) <= {other["uid"] for other in dashboards().values()}


@pytest.mark.parametrize("name", dashboards())
def test_it_opens_on_grafanas_default_data_source(name):
    (variable,) = (each for each in dashboards()[name]["templating"]["list"] if each["type"] == "datasource")
    assert variable["current"]["value"] == "default"


def test_the_overview_leads_to_every_other_dashboard():
    boards = dashboards()
    linked = set(re.findall(r'"/d/([\w-]+)', json.dumps(boards.pop("overview"))))
    assert linked == {board["uid"] for board in boards.values()}


@pytest.mark.parametrize("name", dashboards())
def test_panels_neither_overlap_nor_leave_the_grid(name):
    cells = [
        (x, y)
        for place in (panel["gridPos"] for panel in panels_of(dashboards()[name]))
        for x in range(place["x"], place["x"] + place["w"])
        for y in range(place["y"], place["y"] + place["h"])
    ]
    assert len(cells) == len(set(cells))
    assert max(x for x, _ in cells) == 23
