"""Trying settings without running with them."""

from msgspec.structs import replace

from trtexporter.inputs.inputs import Inputs
from trtexporter.metrics.store import Store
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
