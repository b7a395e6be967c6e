"""TensorFlow's TensorRT integration."""

from trtexporter.dialects.causes import cause_of
from trtexporter.dialects.dialect import VERSION, Dialect, Events, Match, Rule
from trtexporter.dialects.gives import build, end_line, fell_back, version_in_use
from trtexporter.dialects.tensorrt_trouble import read_by_level
from trtexporter.records.events import Producer, Stage


def _failed(found: Match) -> Events:
    failed = build("failed", message_id="creation", cause=cause_of(found.string))
    return failed, fell_back("creation")(found)


DIALECT = Dialect(
    producer=Producer("tf_trt"),
    partitions=True,
    prefix=r"tf\dtensorrt/|contrib/tensorrt/",
    how_to_log_info="set TF_CPP_MIN_LOG_LEVEL=0 and TF_CPP_VMODULE=trt_engine_op=1,trt_logger=2",
    rules=(
        Rule("Loaded TensorRT version: ", VERSION, version_in_use),
        Rule("Building a new TensorRT engine for ", "", build("progressed", Stage.LAUNCH, "tf_trt start")),
        Rule("Added new engine to cache of ", "", end_line("tf_trt")),
        Rule("Engine creation for ", r"\S+ failed\. The native segment", _failed),
        Rule("Fallback to TF...", "", fell_back("conversion")),
        Rule("(keeping original segment)", "", fell_back("conversion")),
    ),
    fallbacks=(Rule(" DefaultLogger ", "", read_by_level, before="tensorrt/"),),
)
