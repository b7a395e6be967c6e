"""What to try after a failure, chosen by a phrase in its line, or else by its reason and setting.

Advice is never made from log text, so it can be shown where evidence is withheld.
"""

from functools import lru_cache
from typing import Literal

from trtexporter.records.reasons import REASONS, Reason

Setting = Literal["tensorrt", "server"]
"""What failed: TensorRT at work, or an inference server with its models."""

# The first entry with a phrase in the line wins. Phrases are in lower case.
_BY_PHRASE: dict[Reason, dict[str, str]] = {
    "out_of_memory": {
        "shared memory|/dev/shm": "/dev/shm is too small. Give the container more with --shm-size, or in "
        "Kubernetes mount an emptyDir with medium: Memory there.",
        "on startup is less than": "Another process holds part of the GPU. Stop it (nvidia-smi names it), or "
        "lower --gpu-memory-utilization to the share that is free.",
        "killed process|oomkilled|oom-kill|oom_kill|low on memory": "The host's memory ran out, not "
        "the GPU's. Raise the container's or the job's memory limit, or run less beside it.",
    },
    "invalid_model": {
        "magic": "The file is not a plain TensorRT engine. It may be truncated, or begin with an exporter's "
        "own header, as Ultralytics' engines do. Strip that, or build the engine again with trtexec.",
        "same type|same input types|type mismatch": "A strongly typed network converts nothing for you. "
        "Add a Cast before the layer, or export the model in one precision.",
        "safetensor|checkpoint": "The checkpoint is damaged, incomplete or of another layout. "
        "Fetch it again, and check that its files are no Git LFS pointers.",
    },
    "invalid_shape": {
        "allinputdimensionsspecified|allinputshapesspecified|setbindingdimensions|setinputshape": "An input "
        "has no valid shape. Call setInputShape for every dynamic input, within the engine's optimization "
        "profile, or build the engine with a wider profile.",
    },
    "unsupported_operator": {
        "plugin": "TensorRT lacks this operator, and found no plugin of its name. Export the model with "
        "standard operators in its place, or load a plugin that provides it (trtexec --staticPlugins).",
    },
    "unsupported_hardware": {
        "bfloat16 is only": "This GPU has no bfloat16. Pass --dtype half.",
        "no kernel image|minimum capability": "A kernel was not built for this GPU. Use an image made for "
        "its compute capability, or another quantization or attention backend.",
    },
    "cuda_error": {
        "kind_gpu": "The model asks for a GPU, and none is visible. Run the container with --gpus or request "
        "nvidia.com/gpu, or set KIND_CPU in config.pbtxt.",
        "cannot open shared|load library|install tensorrt|loadlibrary": "A CUDA or TensorRT library "
        "(libnvinfer, libcudnn, libcublas) was not found. Reinstall the wheel or package in the version that "
        "the program needs, and put its folder in LD_LIBRARY_PATH. ldd lists what is missing.",
        "illegal memory|illegal instruction|launch failure|misaligned|device-side assert": "A kernel "
        "faulted, and the process cannot use the GPU again. Look for Xid errors in dmesg, and repeat the "
        "input with CUDA_LAUNCH_BLOCKING=1 to find the kernel.",
        "no cuda|infer device type|no nvidia driver|available devices": "No GPU is visible. Run the "
        "container with --gpus or request nvidia.com/gpu, and check CUDA_VISIBLE_DEVICES.",
        "driver version is insufficient|driver on your system is too old|unsupported toolchain": "The driver "
        "is missing, or older than this CUDA. Upgrade it, or use an image with an older CUDA.",
    },
    "file_io": {
        "no space left|quota exceeded": "The disk or its quota is full. Free some space, or move the cache "
        "(HF_HOME, NIM_CACHE_PATH) or the output to a larger volume.",
        "permission|read-only": "The process's user may not use this path. Check its owner and mode, the "
        "pod's fsGroup, and whether the volume is mounted read-only.",
        "failed to stat file|failed to open directory": "Triton cannot see this path. Check that the volume "
        "is mounted where --model-repository points.",
        "any model repository": "No folder of this name is in the model repository. "
        "Check the name in the load request or in --load-model.",
    },
    "bad_arguments": {
        "max_model_len|max-model-len": "Lower --max-model-len to what the model supports, or leave it out.",
        "config.pbtxt|modelconfig|configuration expects|configuration specifie": "Correct the model's "
        "config.pbtxt. The line names the field, or gives its line and column.",
        "version must be available|no model version": "Put the model's file in a numbered folder, "
        "such as 1/, beside config.pbtxt.",
        "divisible by|available gpus|number of required gpus": "Choose a tensor-parallel size that divides "
        "the model's attention heads, and is no more than the GPUs that the container sees.",
        "trust_remote_code": "The model brings its own code. If you trust it, pass --trust-remote-code.",
    },
    "version_mismatch": {
        "magic": "The engine is from another TensorRT, or the file is not a plain engine: Ultralytics puts a "
        "header before its own. Build it again with trtexec, where it is to run.",
        "ir version|opset": "The ONNX file is newer than its runtime. Export it with an older ir_version "
        "or opset, or use a newer image.",
        "architecture": "This server does not know the model's architecture. Upgrade it and Transformers, "
        "or use an image that lists the model as supported.",
    },
    "download": {
        "gated|unauthorized|forbidden|401 client|403 client": "The hub refused access. Accept the model's "
        "licence, and give the container a token that may read it (HF_TOKEN, NGC_API_KEY).",
        "404 client|not found|repo id must|not a valid model": "The hub has no such model, or hides it "
        "from this token. Check the name. If it is meant as a path, check the mount.",
    },
    "crashed": {
        "bus error": "A bus error often means that /dev/shm is full. Raise --shm-size, or mount an emptyDir "
        "with medium: Memory there.",
    },
    "unknown": {
        "memory profiling": "Another process on the GPU took or freed memory while the server measured it. "
        "Start the servers one after another, or give each its own GPU.",
        "provider|tensorrt exec": "Check that this build of the framework has TensorRT, and read the lines "
        "before this one for the layers that it refused.",
        "see stack trace|see root cause": "This line only says that the engine is gone. The cause is further "
        "up, or the kernel killed the engine's process: check dmesg and the container's memory limit.",
        "error: |exception: ": "The quoted error is the likely cause, and its traceback shows where it "
        "arose. `messages` in the config file can give it a reason.",
    },
}

# The advice in REASONS is for builds. These reasons call for something else in a server.
_FOR_SERVERS: dict[Reason, str] = {
    "out_of_memory": "Free the GPU of other work, or lower the batch size, the longest sequence, the number "
    "of instances or the KV cache's share. A model that is too large needs more GPUs, or quantization.",
    "invalid_model": "Check that the model's files are whole, and are no Git LFS pointers. "
    "Fetch or build them again.",
    "unsupported_hardware": "Choose a precision, a profile or an image that suits this GPU.",
    "file_io": "Check the path, the volume's mount, and the permissions of the server's user.",
    "bad_arguments": "Compare the flags with this version's --help, and the model's configuration "
    "(config.pbtxt for Triton) with its real inputs and outputs.",
    "crashed": "If it was killed, raise its memory limit. For a segfault, the backtrace after this line "
    "names the library; try the same request on a newer image.",
    "internal_error": "Try a newer release, and report the lines around this one to its makers.",
}


def advice_for(reason: Reason, evidence: str | None, setting: Setting = "tensorrt") -> str:
    general = (setting == "server" and _FOR_SERVERS.get(reason)) or REASONS[reason].advice
    return (evidence and _by_phrase(reason, evidence)) or general


@lru_cache(64)
def _by_phrase(reason: Reason, evidence: str) -> str | None:
    lowered = evidence.lower()
    entries = _BY_PHRASE.get(reason, {}).items()
    return next((text for phrases, text in entries if any(p in lowered for p in phrases.split("|"))), None)
