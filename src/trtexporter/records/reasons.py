"""The closed set of root causes, how one is weighed against another, and what to try for each."""

from enum import IntEnum
from typing import Literal, NamedTuple

from msgspec import Struct, structs

Reason = Literal[
    "out_of_memory",
    "insufficient_workspace",
    "no_implementation",
    "unsupported_operator",
    "invalid_model",
    "invalid_shape",
    "calibration",
    "unsupported_hardware",
    "cuda_error",
    "file_io",
    "bad_arguments",
    "version_mismatch",
    "missing_plugin",
    "missing_dependency",
    "model_code",
    "kv_cache_too_small",
    "communication",
    "download",
    "port_in_use",
    "hung",
    "restarted",
    "crashed",
    "internal_error",
    "unknown",
]

LASTING: tuple[Reason, ...] = ("out_of_memory", "cuda_error", "communication")
"""Faults of the machine: no client is to blame for one, and a server may die of it minutes later."""


class Weight(IntEnum):
    """The heaviest cause wins, and the earliest among equals."""

    UNEXPLAINED = 0
    EXCEPTION = 1
    """An exception that no rule knows. Its words still say more than a bare verdict."""
    CRASH = 2
    AFTERMATH = 3
    ASSERTION = 4
    NO_IMPLEMENTATION = 5
    BARE_PARSE = 6
    WARNING = 7
    SPECIFIC = 8
    USER = 9


class Cause(Struct, frozen=True):
    reason: Reason
    weight: Weight
    evidence: str | None
    reason_in_build: Reason | None = None
    """Replaces `reason` during a build, where the same words mean something else."""


def heavier(first: Cause | None, second: Cause | None) -> Cause | None:
    if first is None or second is None or first.weight >= second.weight:
        return first or second
    lacks_operator = "unsupported_operator" in (second.reason, second.reason_in_build)
    if lacks_operator and first.weight == Weight.BARE_PARSE and first.evidence and second.evidence:
        # The parser names the operator in one line, and says in a later one that it lacks it.
        return structs.replace(second, evidence=f"{first.evidence[:240]} … {second.evidence[-350:]}")
    return second


class Explanation(NamedTuple):
    meaning: str
    advice: str


REASONS: dict[Reason, Explanation] = {
    "out_of_memory": Explanation(
        "GPU, host or shared memory ran out.",
        "Free the GPU of other work, or lower the batch size, the largest profile shape or the workspace. "
        "On a Jetson, CPU and GPU share memory: stop other programs first.",
    ),
    "insufficient_workspace": Explanation(
        "The builder needed more scratch memory than the workspace limit allows.",
        "Raise the limit (trtexec --memPoolSize=workspace:4096, or set_memory_pool_limit), "
        "or leave it unset so that the whole GPU is available.",
    ),
    "no_implementation": Explanation(
        "No kernel could run one of the layers.",
        "Build with verbose logging to see why each tactic was rejected. "
        "A larger workspace, looser precision constraints or a newer TensorRT often helps.",
    ),
    "unsupported_operator": Explanation(
        "The model uses an operator or data type that this TensorRT lacks.",
        "Export with another opset, fold constants (polygraphy surgeon sanitize --fold-constants), "
        "or load a plugin that provides the operator.",
    ),
    "invalid_model": Explanation(
        "The model or engine is damaged or ill-formed, or a layer's input types do not agree.",
        "Check that the file is whole and not a Git LFS pointer, and that each layer's input types agree. "
        "A strongly typed network converts nothing for you: add a Cast, or export in one precision. "
        "polygraphy check lint finds faulty nodes. Rebuild a damaged engine.",
    ),
    "invalid_shape": Explanation(
        "Dimensions do not fit together, or an optimization profile is missing or wrong.",
        "Give every dynamic input a minimum, optimal and maximum shape (trtexec --minShapes, --optShapes, "
        "--maxShapes), and check that all three are valid for the model.",
    ),
    "calibration": Explanation(
        "INT8 calibration failed, or quantization scales are wrong.",
        "Check that every Q/DQ scale is positive and finite, or on TensorRT 10 and earlier, delete a stale "
        "calibration cache and check the calibrator's batches. "
        "TensorRT 11 has no calibrator: quantize the model before the build.",
    ),
    "unsupported_hardware": Explanation(
        "This GPU or DLA cannot do what was asked.",
        "Use a TensorRT release that supports this compute capability, or drop the precision or DLA "
        "option that the device lacks.",
    ),
    "cuda_error": Explanation(
        "CUDA did not start or faulted, or a CUDA or TensorRT library is missing.",
        "Run nvidia-smi in the same container, and check that the driver is new enough for its CUDA. "
        "After an illegal access, look for Xid errors in dmesg.",
    ),
    "file_io": Explanation(
        "The model could not be read, or the engine could not be written.",
        "Check the path, the volume's mount and free space, and the permissions of the process's user.",
    ),
    "bad_arguments": Explanation(
        "A flag or configuration value was refused.",
        "Compare the flags with this version's --help, or the model's configuration with its real inputs "
        "and outputs. Flags change between major TensorRT releases.",
    ),
    "version_mismatch": Explanation(
        "The engine was built for another TensorRT version, platform or GPU, "
        "or the model or program needs another version of its runtime.",
        "Rebuild the engine in the image, and on the kind of GPU, that loads it; for a missing API, upgrade "
        "the program or install the TensorRT that it was written for. "
        "--versionCompatible and --hardwareCompatibilityLevel make an engine more portable.",
    ),
    "missing_plugin": Explanation(
        "A plugin or backend library is not registered or did not load.",
        "Load the plugin library before the engine (initLibNvInferPlugins, --staticPlugins, LD_PRELOAD), "
        "and run ldd on it to find what it lacks.",
    ),
    "missing_dependency": Explanation(
        "A Python module or a library is missing, or does not link.",
        "Install it in the image, in the Python environment that the server really uses. "
        "Run ldd on a library to find what it lacks.",
    ),
    "model_code": Explanation(
        "The model's own code raised an exception.",
        "The traceback names the file and line. Run that code by itself in the server's image, "
        "with the same configuration and input.",
    ),
    "kv_cache_too_small": Explanation(
        "The KV cache cannot hold one request, or has no room at all.",
        "Lower the longest sequence (--max-model-len, --max_seq_len), give the cache more of the GPU "
        "(--gpu-memory-utilization, --kv_cache_free_gpu_memory_fraction), or use more GPUs.",
    ),
    "communication": Explanation(
        "NCCL or MPI failed.",
        "Run again with NCCL_DEBUG=WARN, and read the rank that failed first. Check that /dev/shm is large "
        "enough, and that the ranks reach one another on the interface in NCCL_SOCKET_IFNAME.",
    ),
    "download": Explanation(
        "The model could not be fetched.",
        "Check the model's name, the access token or API key, and that the container reaches the hub. "
        "A model on a volume needs none of them.",
    ),
    "port_in_use": Explanation(
        "The server could not listen.",
        "Find what holds the port (ss -ltnp), often an earlier copy of the server, or choose another. "
        "Containers of one pod, and pods with hostNetwork, share their ports.",
    ),
    "hung": Explanation(
        "A watchdog found no progress.",
        "Look for an earlier error on another rank, and for Xid errors in dmesg. "
        "py-spy dump on a stuck worker shows what it waits for.",
    ),
    "restarted": Explanation(
        "The container started again, and its log does not say why.",
        "kubectl describe pod tells. OOMKilled as the last state calls for a higher memory limit. "
        "A failed probe among the events calls for a startupProbe that allows the whole start.",
    ),
    "crashed": Explanation(
        "The process segfaulted, aborted or was killed.",
        "If it was killed, raise its memory limit: builds need much host memory. "
        "For a segfault, build again with verbose logging to find the layer.",
    ),
    "internal_error": Explanation(
        "An assertion failed inside TensorRT.",
        "Build again with another --builderOptimizationLevel or a newer TensorRT; if a load failed, rebuild "
        "the engine where it runs. polygraphy debug reduce cuts a model down for a bug report.",
    ),
    "unknown": Explanation(
        "No rule knows the cause.",
        "Read the log just before the failure, and check that it has the program's errors too. "
        "`messages` in the config file can give a line a reason.",
    ),
}
