"""Every alert: its rule, and its entry in the runbook."""

from tools.monitoring import board
from tools.monitoring.alerts import devices, engines, exporter, servers
from tools.monitoring.alerts.common import Dashboard, Group

_PLACE = ("namespace", "workload", "host")
_SERVING = Dashboard(board.SERVING, _PLACE)

GROUPS = (
    Group("trtexporter.servers", "Servers", _SERVING, servers.SERVERS),
    Group("trtexporter.failures", "Builds and loads", Dashboard(board.OVERVIEW, _PLACE), engines.FAILURES),
    Group("trtexporter.memory", "GPU memory", _SERVING, engines.MEMORY),
    Group(
        "trtexporter.regressions",
        "Regressions",
        # Not by workload, since the earlier builds may be of others.
        Dashboard(board.BUILDS, ("namespace", "host", "model")),
        (*engines.REGRESSIONS, servers.SLOWER),
        # These read a week of samples, and nobody needs them within seconds.
        interval="2m",
        note=engines.LIKE_BUILDS,
    ),
    Group("trtexporter.exporter", "The exporter", Dashboard(board.HEALTH, ("instance",)), exporter.HEALTH),
)

# Off unless the user asks for it.
DEVICES = Group(
    "trtexporter.devices",
    "Silent devices",
    Dashboard(board.DEVICES, ("host",)),
    devices.SILENCE,
    interval="2m",
    note=devices.TURNING_THEM_ON,
)
