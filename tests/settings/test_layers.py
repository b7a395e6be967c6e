"""Flags, variables and the config file."""

import click
import pytest
from click.testing import CliRunner

from trtexporter.cli.options import OPTIONS, with_settings
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import InputSettings, Message, Settings


@pytest.fixture
def load(tmp_path):
    def run(*flags, config=None, names=(*OPTIONS, "inputs"), **variables):
        if config is not None:
            (tmp_path / "config.yaml").write_bytes(config.encode() if isinstance(config, str) else config)
            flags = (*flags, "--config", str(tmp_path / "config.yaml"))
        command = click.command("any")(with_settings(*names)(lambda settings: settings))
        env = {f"TRTEXPORTER_{name}": value for name, value in variables.items()}
        result = CliRunner().invoke(command, flags, env=env, standalone_mode=False, catch_exceptions=False)
        return result.return_value

    return run


def test_every_setting_has_a_flag_but_those_that_need_a_file():
    assert set(Settings.__struct_fields__) - set(OPTIONS) == {"inputs", "messages"}


def test_flags_beat_variables_which_beat_the_file(load):
    config = "model: file\nlinger: 1\nlisten: ':1'\nstdin: yes\nfile: [a, b]\nlabel: {a: file, b: file}"
    assert load(
        *("--model", "flag", "--no-stdin", "--file", "c", "--label", "c=flag"),
        config=config,
        MODEL="variable",
        LINGER="2",
        LABEL="b=variable",
    ) == Settings(
        model="flag", linger=2, listen=":1", file=("c",), label={"a": "file", "b": "variable", "c": "flag"}
    )


def test_variables_that_kubernetes_injects_and_empty_ones_are_ignored(load):
    assert load(PORT="tcp://10.0.0.1:10480", SERVICE_HOST="10.0.0.1", LINGER="", CONFIG="") == Settings()


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("/my logs/*.log", ["/my logs/*.log"]),
        ("/a b/*.log, /c/*.log", ["/a b/*.log", "/c/*.log"]),
        ("/a/*.log\r\n/b/*.log\n", ["/a/*.log", "/b/*.log"]),
        ('["/a,b/*.log", "/c"]', ["/a,b/*.log", "/c"]),
        ("[ab].log", ["[ab].log"]),
    ],
)
def test_a_list_in_a_variable(load, text, items):
    assert load(FILE=text).file == tuple(items)


def test_labels_in_a_variable_may_hold_commas_and_spaces(load):
    assert load(LABEL="site=Paris, France, team=a=b").label == {"site": "Paris, France", "team": "a=b"}


CONFIG = """\
file: /logs/é/*.log
state-dir: /state
model:
label: {release: 1.10, rack: 007, country: no}
inputs:
  - &first {file: /a/*.log, exclude: "*.tmp", label: [team=vision]}
  - {<<: *first, file: /b/*.log, model: 50}
messages: {name: mine, contains: out of quota, reason: out_of_memory}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_as_people_type_and_save_it(load, encoding, newline):
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    assert load(config=(mark + CONFIG.replace("\n", newline)).encode(encoding)) == Settings(
        file=("/logs/é/*.log",),
        state_dir="/state",
        label={"release": "1.10", "rack": "007", "country": "no"},
        inputs=(
            InputSettings("/a/*.log", exclude=("*.tmp",), label={"team": "vision"}),
            InputSettings("/b/*.log", exclude=("*.tmp",), label={"team": "vision"}, model="50"),
        ),
        messages=(Message("mine", contains="out of quota", reason="out_of_memory"),),
    )


def test_no_break_spaces_from_a_web_page_count_as_spaces_but_in_a_value(load):
    config = "inputs:\n  - file: /a/*.log\n    model: a b".replace(" ", "\xa0")
    assert load(config=config).inputs == (InputSettings("/a/*.log", model="a\xa0b"),)


def test_an_accent_gives_one_label_however_it_is_encoded_and_a_path_stays_as_it_is(load):
    config = "file: /X\nmodel: X\nlabel: {site: X}\nmessages: {name: X}".replace("X", "e\u0301")
    assert load(config=config) == Settings(
        file=("/e\u0301",), model="\xe9", label={"site": "\xe9"}, messages=(Message("\xe9"),)
    )


@pytest.mark.parametrize("config", ["", "# nothing yet\n", "---\n"])
def test_an_empty_file_sets_nothing(load, config):
    assert load(config=config) == Settings()


def test_a_command_takes_only_its_own_settings_from_a_shared_file(load):
    assert load(config="model: m\nstate_dir: /s", names=["model"], LINGER="5") == Settings(model="m")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("stdin: true\nfiles: a", "line 2: unknown key 'files'; did you mean 'file'?"),
        ("inputs: [{file: a, labels: {}}]", "unknown key 'labels'; did you mean 'label'?"),
        ("inputs: [{qqq: a}]", "use one of file, syslog, exclude, model, label"),
        ("file: a\nfile: b", "line 2: 'file' is given twice"),
        ("state_dir: a\nstate-dir: b", "line 2: 'state_dir' is given twice"),
        ("label:\n  a: 1\n  a: 2", "line 3: 'a' is given twice"),
        ("linger: soon", "line 1: linger: 'soon' is not a number of at least 0"),
        ("linger: .nan", "is not a number"),
        ("max_series: 1.5", "is not a whole number"),
        ("stdin: maybe", "'maybe' is not true or false"),
        ("log_level: warn", "did you mean 'warning'?"),
        ("model: [a, b]", "model: expected a single value"),
        ("file: {model}.log", "not valid YAML"),
        ("file: *.log", "quote a glob that starts with *"),
        ("```yaml\nfile: a\n```", "remove Markdown's"),
        ("inputs:\n\t- file: a", "indent with spaces"),
        ("file: '/a/[x.log'", "line 1: file: glob '/a/[x.log' is not valid"),
        ("label: {job: x}", "label 'job' is reserved"),
        ("inputs: [{model: m}]", "either `file` or `syslog`"),
        ("inputs: [/a.log]", "expected lines of `key: value`"),
        ("evidence: ''", "line 1: evidence: '' is not true or false"),
        ("messages: [{contains: x}]", "line 1: messages: Object missing required field `name`"),
        ("messages: [{name: x, reason: oom_error}]", "reason: 'oom_error' is not known"),
        ("a: 1\n---\nb: 2", "expected a single document"),
        ("file: é".encode("latin-1"), "not text in UTF-8"),
        ("file: a".encode("utf-16-le"), "UTF-16 with a BOM"),
        pytest.param("file: " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("#" * (2 << 20), "1 MiB at most", id="huge"),
    ],
)
def test_a_mistake_in_the_file_is_named(load, config, message):
    with pytest.raises(SetupError) as refusal:
        load(config=config)
    assert "config.yaml: " in str(refusal.value)
    assert message in str(refusal.value)


def test_a_mistake_in_a_variable_or_flag_names_it(load):
    with pytest.raises(SetupError, match=r"^TRTEXPORTER_LINGER: '-1' is not"):
        load(LINGER="-1")
    with pytest.raises(SetupError, match=r"^TRTEXPORTER_FILE: .*shell syntax"):
        load(FILE="/logs/{a,b}.log")
    with pytest.raises(SetupError, match=r"^--label: 'team' is not KEY=VALUE"):
        load("--label", "team")
