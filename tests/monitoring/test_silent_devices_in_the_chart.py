import json

import pytest

from tests.support.alerts import all_rules, by_name
from tests.support.helm import RefusedError, call, only, render

ALERTS = {"TensorRTDeviceSilent", "TensorRTAllDevicesSilent"}


def rules(**values):
    return only(render({"prometheusRule": values}), "PrometheusRule")["spec"]


def test_they_are_off_until_asked_for():
    assert by_name(rules(silentDevices=True)).keys() - by_name(rules()).keys() == ALERTS


def test_the_threshold_is_a_value(tmp_path):
    spec = rules(silentDevices=True, alerts={name: {"thresholds": {"seconds": 86400}} for name in ALERTS})
    for name in ALERTS:
        assert by_name(spec)[name]["expr"] == by_name(all_rules())[name]["expr"].replace("1800", "86400")
    (tmp_path / "rules.json").write_text(json.dumps(spec))
    assert "SUCCESS" in call("promtool", "check", "rules", tmp_path / "rules.json")


def test_a_threshold_that_could_never_be_reached_is_refused():
    with pytest.raises(RefusedError, match="at most 86400"):
        rules(silentDevices=True, alerts={"TensorRTDeviceSilent": {"thresholds": {"seconds": 200_000}}})
