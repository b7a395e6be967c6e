"""TensorFlow's TensorRT integration."""

from trtexporter.dialects.causes import cause_of
from trtexporter.dialects.dialect import Dialect, Events, Match, Rule
from trtexporter.dialects.tensorrt_trouble import read_by_level
from trtexporter.records import events as ev
from trtexporter.records.events import Stage


def _failed(found: Match) -> Events:
    return ev.BuildFailed("creation", cause_of(found.string), once=True), ev.FellBack("creation")


DIALECT = Dialect(
    producer=ev.Producer("tf_trt"),
    prefix=r"tf\dtensorrt/|contrib/tensorrt/",
    how_to_log_info="set TF_CPP_MIN_LOG_LEVEL=0 and TF_CPP_VMODULE=trt_engine_op=1,trt_logger=2",
    rules=(
        Rule("Loaded TensorRT version: ", r"(\d{1,2}\.\d{1,2}\.\d{1,2})", lambda m: ev.Device(m[1])),
        Rule("Building a new TensorRT engine for ", "", ev.BuildProgress(Stage.LAUNCH, starts=True)),
        Rule("Added new engine to cache of ", "", ev.EngineBuilt("tf_trt", ends=True)),
        Rule("Engine creation for ", r"\S+ failed\. The native segment", _failed),
        Rule("Fallback to TF...", "", ev.FellBack("conversion")),
        Rule("(keeping original segment)", "", ev.FellBack("conversion")),
    ),
    fallbacks=(Rule(" DefaultLogger ", "", read_by_level, before="tensorrt/"),),
)
