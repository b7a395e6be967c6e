"""NIM's launcher. The engine that it chooses has a dialect of its own."""

from trtexporter.dialects.causes import cause_of
from trtexporter.dialects.dialect import NUMBER, Dialect, Events, Match, Rule
from trtexporter.dialects.serving import explains, first_line, start
from trtexporter.records.events import Name, Producer, Stage


def _engine_chosen(found: Match) -> Events:
    """Name the server's tool. Later lines cannot, since NIM's TensorRT-LLM engine borrows vLLM's."""
    return Name({"tool": found[1]}, "server")


def _downloaded(found: Match) -> Events:
    return start("progressed", phase="download", seconds=float(found[1]))


def _no_profile(found: Match) -> Events:
    return start("failed", cause=cause_of(found.string, otherwise="unsupported_hardware"))


DIALECT = Dialect(
    producer=Producer("nim", only_launches=True),
    how_to_log_info="set NIM_LOG_LEVEL=INFO",
    rules=(
        # The image's banner, which is all that it prints at its default log level.
        Rule("Inference Microservice LLM NIM Version", "", start("hinted", Stage.START)),
        Rule("NIM LLM API version ", r"\d", first_line("nim version", listens=True)),
        Rule(" compatible profile", r"(?:s|\(s\))\.", first_line("profiles", listens=True), r"Detected \d+$"),
        Rule("Selected profile: ", "[0-9a-f]{8}", first_line("profile", listens=True)),
        Rule("Profile metadata: llm_engine: ", r"(vllm|tensorrt_llm)\b", _engine_chosen),
        Rule(
            "Preparing model workspace. This step", "", start("progressed", phase="download", until=Stage.END)
        ),
        Rule("workspace is now ready. It took ", f"{NUMBER} sec", _downloaded),
        Rule("initializing ngc repo from repo_id", "", explains, wakes=False),
        Rule("Could not find a profile that is currently runnable", "", _no_profile),
    ),
)
