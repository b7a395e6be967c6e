"""Whole runs with every figure that `diff` compares, and the lists of an engine's layers."""

from typing import NamedTuple

STAMP = "[03/14/2026-09:00:44]"


class Layer(NamedTuple):
    name: str
    ms: float = 0.1
    type: str = "Half"
    tactic: str = "0x00000000000003e8"
    kind: str = "CaskConvolution"


def info(*messages):
    return "".join(f"{STAMP} [I] {message}\n" for message in messages)


def verbose(*messages):
    return "".join(f"{STAMP} [V] [TRT] {message}\n" for message in messages)


def timed(name, seconds):
    return verbose(
        f"{name} (CaskConvolution[0x80000009]) profiling completed in {seconds} seconds. Fastest Tactic: 0x1 Time: 0.02"
    )


def engine_layers(layers):
    rows = (
        f"Layer({x.kind}): {x.name}, Tactic: {x.tactic}, in (Float[1,3,8,8]) -> out ({x.type}[1,3:8,8,8]), more (Int32[1])\n"
        for x in layers
    )
    return verbose("Engine Layer Information:") + "".join(rows)


def dump(layers, detailed=True):
    def tensor(name, kind):
        return f"{{ Name: {name}, Location: Device, Dimensions: [1,3], Format/Datatype: {kind} }}"

    rows = (
        f"Name: {x.name}, LayerType: {x.kind}, Inputs: [ {tensor('in', 'Float')}], Outputs: [ {tensor('out', x.type)}, {tensor('more', 'Int32')}], TacticName: sm80_gemm, TacticValue: {x.tactic}, StreamId: 0\n"
        if detailed
        else f"{x.name}\n"
        for x in layers
    )
    return info("Layer Information:", "Layers:") + "".join(rows) + "\nBindings:\nin\nout\n"


def profile(layers):
    rows = [*layers, Layer("Total", sum(layer.ms for layer in layers))]
    return info(
        "=== Profile (100 iterations ) ===",
        "   Time(ms)     Avg.(ms)   Median(ms)   Time(%)   Layer",
        *(f"{x.ms * 100:11.2f}{x.ms:13.4f}{x.ms * 0.9:13.4f}{9.9:10.1f}   {x.name}" for x in rows),
    )


def trtexec(
    model="resnet",
    flags="--fp16",
    *,
    seconds=100,
    peak=300,
    size=48,
    weights=40_000_000,
    qps=1000,
    median=1.0,
    p99=2.8,
    batch=1,
    version="100300",
    gpu="NVIDIA L4",
    cache="Local",
    building="",
    layers=(),
):
    """Without `qps`, it only builds. `building` is more that the builder prints."""
    banner = f"TensorRT.trtexec [TensorRT v{version}] # trtexec --onnx=/models/{model}.onnx {flags}\n"
    text = f"&&&& RUNNING {banner}" + info(
        f"Selected Device: {gpu}", "Start parsing network model.", f"[TRT] {cache} timing cache in use."
    )
    text += building + info(
        f"[TRT] Total Weights Memory: {weights} bytes",
        f"[TRT] Engine generation completed in {seconds * 0.9:g} seconds.",
    )
    text += engine_layers(layers) if layers else ""
    text += info(
        f"[TRT] [MemUsageStats] Peak memory usage of TRT CPU/GPU memory allocators: CPU 8 MiB, GPU {peak} MiB",
        f"Created engine with size: {size} MiB",
        f"Engine built in {seconds} sec.",
    )
    if qps:
        text += info(
            f"Input binding for x with dimensions {batch}x3x224x224 and type fp32 is created.",
            "Starting inference",
            f"Throughput: {qps} qps",
            f"Latency: min = 0.1 ms, max = 200 ms, mean = {median} ms, median = {median} ms, percentile(99%) = {p99} ms",
        )
    return text + (profile(layers) if layers and qps else "") + f"&&&& PASSED {banner}"


def loaded(engine, body):
    banner = f"TensorRT.trtexec [TensorRT v100300] # trtexec --loadEngine={engine}.plan\n"
    return (
        f"&&&& RUNNING {banner}"
        + info("Batch: 1", "Engine deserialized in 0.1 sec.", "Starting inference")
        + body
        + f"&&&& PASSED {banner}"
    )


def torch(*seconds, level=3):
    """One model, with a subgraph for each figure."""
    prefix = "INFO:torch_tensorrt.dynamo.conversion._TRTInterpreter:"
    settings = f"INFO:torch_tensorrt.dynamo._compiler:Compilation Settings: CompilationSettings(enabled_precisions={{<dtype.f16: 6>}}, workspace_size=0, optimization_level={level})\n"
    return settings + "".join(
        f"{prefix}TRT INetwork construction elapsed time: 0:00:00.1\n"
        f"{prefix}Build TRT engine elapsed time: 0:00:{each:02}.0\n"
        f"{prefix}TRT Engine uses: 1000000 bytes of Memory\n"
        for each in seconds
    )
