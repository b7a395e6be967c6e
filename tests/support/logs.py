"""Short trtexec logs for tests that are about something other than the messages."""


def _stamped(second, *lines):
    return "".join(f"[03/14/2026-09:00:{second:02}] {line}\n" for line in lines)


def _banner(word, model):
    return f"&&&& {word} TensorRT.trtexec [TensorRT v100300] # trtexec --onnx=/models/{model}.onnx --fp16\n"


def build_start(model="resnet"):
    """Leaves a build open."""
    return _banner("RUNNING", model) + _stamped(
        1,
        "[I] [TRT] [MemUsageChange] Init CUDA: CPU +2, GPU +0, now: CPU 20, GPU 512 (MiB)",
        "[I] Start parsing network model.",
        "[I] [TRT] Local timing cache in use. Profiling results in this builder pass will not be stored.",
    )


def build_success(model="resnet", seconds=42.5):
    """Settles the open build as succeeded."""
    return _stamped(
        44,
        f"[I] [TRT] Engine generation completed in {seconds * 0.9:g} seconds.",
        "[I] [TRT] [MemUsageStats] Peak memory usage of TRT CPU/GPU memory allocators: CPU 8 MiB, GPU 300 MiB",
        f"[I] Engine built in {seconds} sec.",
        "[I] Created engine with size: 48 MiB",
        "[I] Starting inference",
        "[I] Throughput: 950.5 qps",
    ) + _banner("PASSED", model)


def build_failure(model="resnet"):
    """Settles the open build as failed, for `out_of_memory`."""
    return _stamped(
        9,
        "[E] Error[2]: [virtualMemoryBuffer.cpp::resizePhysical::140] Error Code 2: OutOfMemory (no further information)",
        "[E] Engine could not be created from network",
        "[E] Building engine failed",
    ) + _banner("FAILED", model)


def failed_benchmark(model="resnet"):
    """A run that builds its engine, and then cannot run it."""
    built, starting, _ = build_success(model).partition("Starting inference\n")
    fault = "[E] Error[1]: Error Code 1: Cuda Runtime (an illegal memory access was encountered)"
    ending = _stamped(45, fault, "[E] Error occurred during inference") + _banner("FAILED", model)
    return build_start(model) + built + starting + ending


def passed(model="resnet", seconds=42.5):
    return build_start(model) + build_success(model, seconds)


def failed(model="resnet"):
    return build_start(model) + build_failure(model)
