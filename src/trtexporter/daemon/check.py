"""Trying settings without running with them."""

import socket
from contextlib import ExitStack

from msgspec.structs import replace

from trtexporter.inputs.inputs import Inputs
from trtexporter.inputs.origins import each_input
from trtexporter.inputs.syslog import sockets
from trtexporter.metrics.store import Store
from trtexporter.outputs.http import address
from trtexporter.outputs.outputs import Outputs
from trtexporter.pipeline.pipeline import Pipeline
from trtexporter.records.settings import Settings
from trtexporter.state.folder import check_folder


def check_settings(settings: Settings) -> None:
    """Raise the SetupError that starting would, without taking a port or the state folder."""
    if settings.state_dir:
        check_folder(settings.state_dir)
    store = Store(settings.max_series)
    pipeline = Pipeline(store, messages=settings.messages)
    # The echo has nothing to refuse, and would start a thread.
    for source in Inputs(replace(settings, echo=False), None).all:
        source.check()
    Outputs(settings, store, lambda: pipeline.report(0)).check()
    _check_shared_ports(settings)


def _check_shared_ports(settings: Settings) -> None:
    """Only the kernel knows which addresses overlap, so bind them all, with a free port for each real one."""
    stand_ins: dict[tuple[int, int], int] = {}
    with ExitStack() as held:
        if settings.listen != "off":
            web = address.parse(settings.listen)
            bound = held.enter_context(address.bind(web._replace(port=0)))
            stand_ins[socket.SOCK_STREAM, web.port] = bound.getsockname()[1]
        for syslog in (sockets.parse(one.syslog) for one in each_input(settings) if one.syslog):
            if not syslog.path:
                real = syslog.kind, syslog.port
                bound = held.enter_context(sockets.bind(syslog._replace(port=stand_ins.get(real, 0))))
                stand_ins[real] = bound.getsockname()[1]
