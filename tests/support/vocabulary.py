"""Lines of every kind that tracking follows, to be put in any order."""

CREATED = "[TRT] [I] [MemUsageChange] Init builder kernel library: CPU +9, GPU +2, now: CPU 11, GPU 640 (MiB)"
TACTICS = "[TRT] [I] Local timing cache in use. Profiling results in this builder pass will not be stored."
DETECTED = "[TRT] [I] Detected 1 inputs and 1 output network tensors."
GENERATED = "[TRT] [I] Engine generation completed in 7.5 seconds."
PEAK = "[TRT] [I] [MemUsageStats] Peak memory usage of TRT CPU/GPU memory allocators: CPU 9 MiB, GPU 321 MiB"
CALIBRATING = "[TRT] [I] Starting Calibration."
LOADED = "[TRT] [I] Loaded engine size: 30 MiB"
CONTEXT = "[TRT] [I] [MemUsageChange] TensorRT-managed allocation in IExecutionContext creation: CPU +0, GPU +5, now: CPU 0, GPU 35 (MiB)"
NO_MEMORY = "[TRT] [E] [resizingAllocator.cpp::allocate::78] Error Code 1: Cuda Runtime (out of memory)"
BUILDER_ERROR = "[TRT] [E] 2: [optimizer.cpp::pick::1] Error Code 2: Internal Error (Assertion n failed. )"
NO_KERNEL = "[TRT] [E] IBuilder::buildSerializedNetwork: Error Code 10: Internal Error (Could not find any implementation for node head.)"
BAD_NODE = "[TRT] [E] ModelImporter.cpp:7: While parsing node number 3 [Foo]:"
WRONG_VERSION = (
    "[TRT] [E] IRuntime::deserializeCudaEngine: Error Code 1: Serialization (Version tag does not match.)"
)
POLYGRAPHY_START = "[I] Building engine with configuration:"
POLYGRAPHY_END = "[I] Finished engine building in 9.250 seconds"
POLYGRAPHY_VERDICT = "[!] Invalid Engine. Please ensure the engine was built correctly"
LLM_START = "[TRT-LLM] [I] Build TensorRT engine Unnamed Network 0"
LLM_END = "[TRT-LLM] [I] Total time of building Unnamed Network 0: 00:00:44"
LLM_VERDICT = "[TRT-LLM] [E] Engine building failed, please check the error log."
PARSING = "[I] Start parsing network model."
BUILT = "[I] Engine built in 12.5 sec."
NOT_SAVED = "[E] Saving engine to file failed."
NOT_BUILT = "[E] Building engine failed"
NOT_SET_UP = "[E] Engine set up failed"
INFERRING = "[I] Starting inference"
THROUGHPUT = "[I] Throughput: 250.5 qps"


def parsing(model):
    return f"[TRT] [I] Input filename:   /models/{model}.onnx"


def banner(word, model, flag="onnx"):
    return f"&&&& {word} TensorRT.trtexec [TensorRT v100300] # trtexec --{flag}={model}.onnx"


def triton(message):
    return f"7 model_lifecycle.cc:42] {message}"


EVERY_LINE = [
    *(value for name, value in list(globals().items()) if name.isupper()),
    *(parsing(model) for model in "ab"),
    *(banner(word, model) for word in ("RUNNING", "PASSED", "FAILED") for model in "ab"),
    *(banner(word, "c", "loadEngine") for word in ("RUNNING", "PASSED", "FAILED")),
    *(triton(f"loading: {model}:1") for model in "ab"),
    *(triton(f"successfully loaded '{model}'") for model in "ab"),
    *(triton(f"failed to load '{model}' version 1: unable to create TensorRT engine") for model in "ab"),
    triton("Pinned memory pool is created"),
    "[TRT] [E] ITensor::getDimensions: Error Code 4: API Usage Error (dimensions mismatched)",
    "[I] RUNNING | Command: polygraphy run a.onnx --trt",
    "Falling back to ['CPUExecutionProvider'] and retrying.",
    "RuntimeError: no engine",
    "@trtexporter model=marked precision=fp8",
    *(f"@trtexporter model= block={turn}" for turn in ("began", "left", "raised ValueError: no")),
    "Segmentation fault",
    "KeyboardInterrupt",
]


def has_stamp(line):
    """Banners and a shell's words carry none."""
    return line.startswith(("[", "7 "))


def stamped(second, line):
    if not has_stamp(line):
        return f"{line}\n"
    hours, seconds = divmod(int(second), 3600)
    return f"[05/{4 + hours // 24:02}/2026-{hours % 24:02}:{seconds // 60:02}:{seconds % 60:02}] {line}\n"
