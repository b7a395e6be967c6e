"""The tools that build through TensorRT: each one's start, success, failure and false alarms."""

import pytest

from tests.support.reading import read

NO_KERNEL = "IBuilder::buildSerializedNetwork: Error Code 10: Internal Error (Could not find any implementation for node n.)"

LLM_START = "[05/04/2026-10:00:00] [TRT-LLM] [I] Build TensorRT engine Unnamed Network 0\n"
LLM_ENGINE = "[05/04/2026-10:00:40] [TRT] [I] Engine generation completed in 38.5 seconds.\n"
LLM_END = "[05/04/2026-10:00:44] [TRT-LLM] [I] Total time of building Unnamed Network 0: 00:00:44\n"
LLM_ERROR = f"[05/04/2026-10:00:20] [TRT] [E] {NO_KERNEL}\n"
LLM_VERDICT = "AssertionError: Engine building failed, please check the error log.\n"

TORCH = "INFO:torch_tensorrt.dynamo.conversion._TRTInterpreter:"
TORCH_START = f"{TORCH}TRT INetwork construction elapsed time: 0:00:00.250000\n"
TORCH_END = f"{TORCH}Build TRT engine elapsed time: 0:01:02.500000\n"
TORCH_FALLBACK = (
    "WARNING:torch_tensorrt.dynamo.backend.backends:TRT conversion failed on the subgraph. See trace above.\n"
)
TORCH_TRACEBACK = """Traceback (most recent call last):
  File "/site-packages/torch_tensorrt/dynamo/conversion/_TRTInterpreter.py", line 7, in run
UnsupportedOperatorException: Conversion of function aten::foo not currently supported!
"""

ORT = "2026-05-04 10:00:00.000000001 [E:onnxruntime:Default, tensorrt_execution_provider.h:88 log] [2026-05-04 10:00:00   ERROR] "
ORT_VERDICT = "EP_FAIL : TensorRT EP could not build engine for fused node: TensorrtExecutionProvider_TRTKernel_graph_g_12_{}_0\n"
ORT_RETRY = "Falling back to ['CUDAExecutionProvider', 'CPUExecutionProvider'] and retrying.\n"

POLYGRAPHY_START = "[I] Building engine with configuration:\n    Flags      | [FP16, TF32]\n"
POLYGRAPHY_END = "[I] Finished engine building in 9.500 seconds\n"
POLYGRAPHY_SAVING = (
    '  File "/site-packages/polygraphy/tools/args/backend/trt/loader.py", line 9, in save_engine\n'
)
PASS = """[V] Local timing cache in use.
[V] Engine generation completed in 3 seconds.
[V] Peak memory usage of TRT CPU/GPU memory allocators: CPU 1 MiB, GPU 2 MiB
"""
POLYGRAPHY_VERDICT = "[!] Invalid Engine. Please ensure the engine was built correctly\n"


def nvinfer(clock, message, level="INFO"):
    return f"0:{clock}.500000000  7 0x55 {level}  nvinfer gstnvinfer.cpp:1:gst_nvinfer_logger:<gie> [UID = 1]: {message}\n"


NVINFER_START = nvinfer("00:02", "Trying to create engine from model files")
TF = "2026-05-04 10:00:00.000001: {} tensorflow/compiler/tf2tensorrt/kernels/trt_engine_op.cc:7] {}\n".format
TF_START = TF("I", "Building a new TensorRT engine for TRTEngineOp_0 with input shapes: [[1,3]]")
HOLOSCAN_START = "[info] [utils.cpp:8] Engine file missing at a.engine. Starting generation process.\n"
ISAAC_START = "WARN gxf@8: Rebuilding CUDA engine /tmp/a.plan (forced by config). Note: wait.\n"

CASES = {
    "tensorrt_llm": [
        (LLM_START + LLM_ENGINE + LLM_END, ["succeeded"]),
        (LLM_START * 2 + LLM_ENGINE * 2 + LLM_END * 2, ["succeeded"] * 2),
        (
            LLM_START * 2 + LLM_ERROR + LLM_VERDICT + LLM_ENGINE + LLM_END + LLM_VERDICT,
            ["no_implementation", "succeeded"],
        ),
        (LLM_START * 2 + LLM_ERROR * 2 + LLM_VERDICT * 5, ["no_implementation"] * 2),
        (LLM_START + LLM_ENGINE + "Killed\n", ["crashed"]),
        (LLM_START + LLM_ENGINE + LLM_END + "OSError: [Errno 28] No space left on device\n", ["file_io"]),
        (
            LLM_START
            + LLM_END
            + "[TRT-LLM] [I] Engine serialized. Total time: 00:00:01\nFileNotFoundError: x\n",
            ["succeeded"],
        ),
        (LLM_START + "[TRT-LLM] [W] Failed to import it: ModuleNotFoundError: no\n", ["unfinished"]),
        (LLM_START + "torch.OutOfMemoryError: CUDA out of memory.\n", ["out_of_memory"]),
        (
            "INFO 2026-05-04 10:00:00.000 build_utils.py:1] Total time of building rank0 engine: 80.5 s\n",
            ["succeeded"],
        ),
        ("[TRT-LLM] [I] Total time of building all engines: 00:05:00\n", []),
    ],
    "torch_tensorrt": [
        ((TORCH_START + TORCH_END) * 2, ["succeeded"] * 2),
        (TORCH_START + f"{TORCH}Found the cached engine that corresponds to this graph.\n", []),
        (
            TORCH_START + "RuntimeError: TensorRT could not build the engine: out of memory\n",
            ["out_of_memory"],
        ),
        (TORCH_TRACEBACK, ["unsupported_operator"]),
        ((TORCH_FALLBACK + TORCH_TRACEBACK) * 2, ["unsupported_operator"] * 2),
        (TORCH_START + TORCH_END + "TypeError: unrelated\n", ["succeeded"]),
        ("ERROR: [Torch-TensorRT] - Unsupported operator: aten::foo\nRuntimeError: later\n", []),
        ("RuntimeError: [Error thrown at core/runtime/execute_engine.cpp:9] Expected shapes\n", []),
    ],
    "onnxruntime": [
        (f"{ORT}ModelImporter.cpp:7: While parsing node number 3 [Foo]:\n", []),
        (f"{ORT}{NO_KERNEL}\n" + ORT_VERDICT.format(0) * 2, ["no_implementation"]),
        (ORT_VERDICT.format(0) + ORT_VERDICT.format(1), ["unknown"] * 2),
        (
            "TensorRT engine build for TRTKernel_g took: 9000ms\n[TensorRT EP] Serialized engine /c/g.engine\n",
            ["succeeded"],
        ),
        ("[NvTensorRTRTX EP] Failed to create serialized engine for fused node: n\n", ["unknown"]),
        ("Status Message: TensorRT EP execution context enqueue failed.\n", []),
    ],
    "polygraphy": [
        (
            POLYGRAPHY_START + "[I] Finished engine building in 3.250 seconds\n[E] FAILED | Runtime: 9s\n",
            ["succeeded"],
        ),
        (
            f"[E] {NO_KERNEL}\n{POLYGRAPHY_VERDICT}PolygraphyException: {POLYGRAPHY_VERDICT[4:]}",
            ["no_implementation"],
        ),
        (
            POLYGRAPHY_START + POLYGRAPHY_END + POLYGRAPHY_SAVING + "PermissionError: [Errno 13] no\n",
            ["file_io"],
        ),
        (POLYGRAPHY_START + POLYGRAPHY_END + "PermissionError: [Errno 13] no\n", ["succeeded"]),
        ("[!] fp16 in CreateConfig is not available on TensorRT version 11.0.0.\n", ["version_mismatch"]),
        (POLYGRAPHY_VERDICT * 2, ["unknown"] * 2),
        ("[I] RUNNING | Command: polygraphy run a.onnx --trt\n[E] FAILED | Runtime: 1s | Command: x\n", []),
    ],
    "deepstream": [
        (
            NVINFER_START + nvinfer("01:02", "failed to serialize cude engine to file: /ro/a.engine", "WARN"),
            ["succeeded"],
        ),
        (
            NVINFER_START
            + f"ERROR: [TRT]: {NO_KERNEL}\n"
            + nvinfer("00:09", "build engine file failed", "ERROR"),
            ["no_implementation"],
        ),
        (
            "WARNING: Deserialize engine failed because file path: /m/a.engine open error\n" + NVINFER_START,
            ["unfinished"],
        ),
    ],
    "tensorrt": [
        (HOLOSCAN_START + "[info] [utils.cpp:9] Engine file generated, saved as: a.engine\n", ["succeeded"]),
        (HOLOSCAN_START + "[error] [utils.cpp:9] Cannot write engine file as: a.engine\n", ["file_io"]),
        (HOLOSCAN_START + "[error] [core.cpp:9] Engine file creation failed for a.onnx\n", ["unknown"]),
        (ISAAC_START, ["unfinished"]),
        (ISAAC_START + "INFO gxf@9: TensorRT engine serialized at a.plan\n", ["succeeded"]),
        (
            ISAAC_START + "ERROR gxf@9: Engine plan serialization failed. Proceeds with it anyway.\n",
            ["succeeded"],
        ),
        (ISAAC_START + "ERROR gxf@9: Failed to create engine plan for model a.onnx.\n", ["unknown"]),
        (
            "TensorRT: export failure 1s: type object 'tensorrt.tensorrt.BuilderFlag' has no attribute 'INT8'\n",
            ["version_mismatch"],
        ),
    ],
    "tf_trt": [
        (TF_START * 2, ["unfinished"] * 2),
        (TF_START + TF("I", "Added new engine to cache of TRTEngineOp_0. Cache size: 1"), ["succeeded"]),
        (
            TF(
                "W",
                "Engine creation for Op_0 failed. The native segment will be used instead. Reason: out of memory",
            ),
            ["out_of_memory"],
        ),
    ],
}


@pytest.mark.parametrize(
    ("tool", "log", "outcomes"),
    [
        pytest.param(tool, *case, id=f"{tool}-{n}")
        for tool, cases in CASES.items()
        for n, case in enumerate(cases)
    ],
)
def test_outcomes(tool, log, outcomes):
    reading = read(log)
    assert sorted(reading.outcomes) == outcomes
    assert all(build.tool == tool for build in reading.builds)


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (
            "[TRT-LLM] [I] Set dtype to bfloat16.\n" + LLM_START + LLM_ENGINE + LLM_END
            + "[TRT-LLM] [I] Serializing engine to /engines/chat-7b/fp16/2-gpu/rank0.engine...\n",
            ("chat-7b", "bf16", 38.5),
        ),
        (
            "INFO:torch_tensorrt.dynamo:Compilation Settings: CompilationSettings(enabled_precisions={<dtype.f16: 6>})\n"
            + TORCH_START + TORCH_END,
            ("unknown", "fp16", 62.5),
        ),
        (
            "[I] RUNNING | Command: polygraphy convert nets/pose.onnx -o p.plan\n" + POLYGRAPHY_START
            + "[I] Finished engine building in 3.250 seconds\n",
            ("pose", "fp16", 3.25),
        ),
        (
            NVINFER_START + nvinfer("01:02", "serialize cuda engine to file: /m/cars.onnx_b4_gpu0_int8.engine successfully"),
            ("cars", "int8", 60),
        ),
        (POLYGRAPHY_START + PASS * 3 + POLYGRAPHY_END, ("unknown", "fp16", 9.5)),
        (POLYGRAPHY_START + PASS + POLYGRAPHY_END, ("unknown", "fp16", 3)),
        ("INFO:torch_tensorrt:CompilationSettings(workspace_size=0, debug=False)\n" + TORCH_START + TORCH_END, ("unknown", "strongly_typed", 62.5)),
        ("Building int8 Engine in /out/det.trt\n" + PASS, ("det", "int8", 3)),
        ("TensorRT engine build configurations:\n  BuilderFlag.FP16\n  BuilderFlag.INT8\n" + PASS, ("unknown", "fp16+int8", 3)),
        (NVINFER_START + nvinfer("00:32", "serialize cuda engine to file: /a/.engines/b.engine successfully"), ("b", "unknown", 30)),
        ("TensorRT: building FP16 engine as runs/yolo.engine\nEngine generation completed in 9 seconds.\n", ("yolo", "fp16", 9)),
    ],
)  # fmt: skip
def test_model_precision_and_duration(log, expected):
    build = read(log).build
    assert (build.model, build.precision, build.seconds) == expected


@pytest.mark.parametrize(
    ("log", "name", "labels", "value"),
    [
        (TORCH_FALLBACK * 2, "trt_fallbacks_total", {"tool": "torch_tensorrt"}, 2),
        (ORT_VERDICT.format(0) + ORT_RETRY, "trt_fallbacks_total", {"tool": "onnxruntime"}, 1),
        (
            "EP Error Please install TensorRT libraries as mentioned\n" + ORT_RETRY,
            "trt_fallbacks_total",
            {},
            1,
        ),
        (
            "provider 'NvTensorRTRTXExecutionProvider' is not in available names\n" + ORT_RETRY,
            "trt_fallbacks_total",
            {},
            1,
        ),
        (ORT_RETRY, "trt_fallbacks_total", {}, 0),
        ("[TensorRT EP] DeSerialized /c/g.engine\n", "trt_engine_cache_lookups_total", {"result": "hit"}, 1),
        (
            nvinfer("00:01", "deserialized trt engine from :/m/cars.engine")
            + nvinfer("00:01", "Use deserialized engine model: x"),
            "trt_engine_cache_lookups_total",
            {"model": "cars", "result": "hit"},
            1,
        ),
        (
            "[TensorRT-LLM][INFO] [MemUsageChange] Allocated 2.50 GiB for max tokens in paged KV cache (4096).\n",
            "trt_llm_kv_cache_bytes",
            {},
            2.5 * 2**30,
        ),
        ("[TensorRT-LLM][INFO] Using 512 tokens in paged KV cache.\n", "trt_llm_kv_cache_tokens", {}, 512),
    ],
)
def test_metrics(log, name, labels, value):
    assert read(log).total(name, **labels) == value


FAILURE = f"[E] {NO_KERNEL}\n"


@pytest.mark.parametrize(
    ("log", "outcomes"),
    [
        (PASS * 2 + (POLYGRAPHY_START + POLYGRAPHY_END) * 2, ["succeeded"] * 2),
        (PASS + (POLYGRAPHY_START + POLYGRAPHY_END) * 2, ["succeeded"] * 2),
        (PASS + POLYGRAPHY_START + PASS + POLYGRAPHY_END, ["succeeded"] * 2),
        (PASS + POLYGRAPHY_START + POLYGRAPHY_END.replace("9.5", "600.5"), ["succeeded"] * 2),
        (PASS.replace("\n", f"\n{POLYGRAPHY_START}", 1) + POLYGRAPHY_END, ["succeeded"]),
        (FAILURE + POLYGRAPHY_VERDICT + POLYGRAPHY_START, ["no_implementation"]),
        (FAILURE + POLYGRAPHY_START + POLYGRAPHY_VERDICT, ["no_implementation"]),
        (FAILURE + POLYGRAPHY_START + FAILURE + POLYGRAPHY_VERDICT, ["no_implementation"] * 2),
    ],
)
def test_a_wrappers_buffered_lines_describe_only_builds_that_it_could_have_made(log, outcomes):
    assert read(log).outcomes == outcomes


def test_another_element_does_not_finish_a_build():
    in_use = nvinfer("00:09", "Load new model:a.txt sucessfully")
    assert read(NVINFER_START + in_use).outcomes == ["succeeded"]
    assert read(NVINFER_START + in_use.replace("UID = 1", "UID 2")).outcomes == ["unfinished"]


def test_a_wrappers_crash_is_never_the_buffered_echo_of_an_earlier_failure():
    assert read(f"{LLM_ERROR}{POLYGRAPHY_START}Killed\n").outcomes[-1:] == ["crashed"]


def test_a_buffered_start_line_between_a_verdict_and_its_exception_adds_no_failure():
    error, exception = (
        f"[E] {NO_KERNEL}\n",
        "polygraphy.exception.exception.PolygraphyException: Invalid Engine.\n",
    )
    assert read(error + POLYGRAPHY_VERDICT + POLYGRAPHY_START + exception).outcomes == ["no_implementation"]
