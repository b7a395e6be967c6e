"""When the config file is read again, and what of it a running daemon takes."""

import pytest

from trtexporter.daemon.changes import needing_restart, reloaded
from trtexporter.inputs.origins import each_input
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import InputSettings, Settings
from trtexporter.system.config_file import ConfigFile


def test_a_file_that_is_still_being_written_is_not_read(tmp_path):
    path = tmp_path / "config.yaml"
    path.write_text("first")
    config = ConfigFile(str(path), path.read_text)
    assert not config.has_settled_anew()
    for text in ("", "sec", "second"):
        path.write_text(text)
        assert not config.has_settled_anew()
    assert config.has_settled_anew()
    assert (config.at_start, config.read()) == ("first", "second")
    assert not config.has_settled_anew()


def test_a_file_that_has_been_emptied_is_refused_but_one_that_always_was_empty_is_not(tmp_path):
    path = tmp_path / "config.yaml"
    path.touch()
    config = ConfigFile(str(path), path.read_text)
    assert config.read() == ""
    path.write_text("settings")
    assert config.read() == "settings"
    path.write_text("")
    with pytest.raises(SetupError, match="is empty"):
        config.read()


def test_listeners_stay_until_a_restart_and_keep_their_own_labels():
    old, new = "tcp://:1", "tcp://:2"
    in_force = Settings(inputs=(InputSettings(syslog=old, label={"own": "a"}),))
    wanted = Settings(inputs=(InputSettings(syslog=new),), label={"shared": "b"})
    for _ in range(2):
        assert needing_restart(in_force, wanted) == ["syslog"]
        in_force = reloaded(in_force, wanted)
        assert each_input(in_force) == [InputSettings(syslog=old, label={"own": "a", "shared": "b"})]
