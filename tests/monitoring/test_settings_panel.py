from tests.support.alerts import promtool_test
from tests.support.dashboards import Viewer, all_panels


def test_it_shows_a_refused_file_the_last_reload_and_what_waits_for_a_restart(tmp_path):
    series = {
        'trtexporter_config_reload_ok{instance="a"}': "0",
        'trtexporter_config_reload_ok{instance="b"}': "1",
        'trtexporter_config_last_reload_timestamp_seconds{instance="b"}': "7",
        'trtexporter_config_restart_needed{instance="b", setting="listen"}': "1",
    }
    columns = [
        {'{instance="a"}': 0, '{instance="b"}': 1},
        {'{instance="b"}': 7000},
        {'{instance="b", setting="listen"}': 1},
    ]
    checks = [
        {
            "expr": Viewer(None).expand(target["expr"], 0),
            "exp_samples": [{"labels": labels, "value": value} for labels, value in cells.items()],
        }
        for target, cells in zip(all_panels()["health/Settings"]["targets"], columns, strict=True)
    ]
    inputs = [{"series": name, "values": values} for name, values in series.items()]
    case = {"interval": "1m", "input_series": inputs, "promql_expr_test": checks}
    result = promtool_test(tmp_path, {"groups": []}, [case])
    assert result.returncode == 0, result.stdout
