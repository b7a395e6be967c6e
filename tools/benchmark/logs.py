"""Generated logs with the line lengths and density of real ones. Each comes with what it holds."""

import json
import random
from typing import NamedTuple

_ENVELOPE_TIME = "2026-03-14T09:00:00.123456789Z"
_NOW = "[MemUsageChange] {}: CPU +{}, GPU +{}, now: CPU {}, GPU {} (MiB)"


class Sample(NamedTuple):
    text: str
    builds: int
    errors: int = 0

    def each_line(self, wrap):
        return self._replace(text="".join(wrap(line) + "\n" for line in self.text.splitlines()))

    def in_cri(self):
        return self.each_line(lambda line: f"{_ENVELOPE_TIME} stdout F {line}")

    def in_docker_json(self):
        def record(line):
            fields = {"log": line + "\n", "stream": "stdout", "time": _ENVELOPE_TIME}
            return json.dumps(fields, separators=(",", ":")).replace("&", r"\u0026").replace(">", r"\u003e")

        return self.each_line(record)


def _clock(second):
    return f"{9 + second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}"


def _engine_figures(rng):
    return [
        f"Detected {rng.randint(1, 12)} inputs and {rng.randint(1, 8)} output network tensors.",
        f"Total Host Persistent Memory: {rng.randint(10**3, 10**6)} bytes",
        f"Total Device Persistent Memory: {rng.choice((0, 512, 614912))} bytes",
        f"Max Scratch Memory: {rng.randint(0, 10**7)} bytes",
        "[BlockAssignment] Started assigning block shifts. "
        f"This will take {rng.randint(9, 400)} steps to complete.",
        f"[BlockAssignment] Algorithm ShiftNTopDown took {rng.random():.4f}ms to assign 6 blocks to 46 nodes "
        f"requiring {rng.randint(10**6, 10**8)} bytes.",
        f"Total Activation Memory: {rng.randint(10**6, 10**8)} bytes",
        f"Total Weights Memory: {rng.randint(10**6, 10**8)} bytes",
        "Compiler backend is used during engine execution.",
        f"Engine generation completed in {rng.uniform(0.5, 9):.6g} seconds.",
        "[MemUsageStats] Peak memory usage of TRT CPU/GPU memory allocators: "
        f"CPU {rng.randint(1, 99)} MiB, GPU {rng.randint(99, 5000)} MiB",
    ]


def _tactic_search(rng, layer):
    name = (
        f"backbone.{layer}.conv.weight + /backbone.{layer}/conv/_weight_quantizer/QuantizeLinear + /act/Relu"
    )
    shape = f"Int8({rng.randint(1, 9)}09600,6400:32,80,1)"
    yield f"*************** Autotuning format combination: {shape} -> {shape} ***************"
    for runner in ("Reformat", "CaskConvolution"):
        yield f"--------------- Timing Runner: {name} ({runner})"
        for _ in range(rng.randint(1, 5)):
            tactic = f"0x{rng.getrandbits(64):016x}"
            if runner != "Reformat":
                yield f"{name} Set Tactic Name: sm80_xmma_fprop_implicit_gemm_i8i8_tile64x64 Tactic: {tactic}"
            yield f"Tactic: {tactic} Time: {rng.random() / 10:.7f}"
        yield f"Fastest Tactic: {tactic} Time: {rng.random() / 10:.7f}"
    yield f">>>>>>>>>>>>>>> Chose Runner Type: CaskConvolution Tactic: {tactic}"


def verbose_trtexec():
    """One run of about 5 MB."""
    rng = random.Random(1)
    banner = "&&&& {} TensorRT.trtexec [TensorRT v100300] # trtexec --onnx=detector.onnx --int8 --verbose\n"
    lines = ["[I] Model: detector.onnx", "[I] Precision: FP32+INT8", "[I] Selected Device: NVIDIA L4"]
    lines += [f"[I] Option {number}: Disabled" for number in range(70)]
    lines += [f"[I] [TRT] {_NOW.format('Init builder kernel library', 900, 200, 1100, 640)}"]
    lines += ["[I] Start parsing network model.", "[I] [TRT] Local timing cache in use."]
    for layer in range(2500):
        lines += (f"[V] [TRT] {line}" for line in _tactic_search(rng, layer))
        if layer % 40 == 0:
            lines.append(f"[V] [TRT] Skipping tactic 0x{layer:016x} due to insufficient workspace")
    lines += (f"[I] [TRT] {line}" for line in _engine_figures(rng))
    lines += [
        "[I] Engine built in 324.5 sec.",
        "[I] [TRT] Loaded engine size: 8 MiB",
        "[I] Starting inference",
    ]
    lines += ["[I] Average on 10 runs - GPU latency: 0.67 ms - Host latency: 1.9 ms (enqueue 0.06 ms)"] * 280
    lines += [
        "[I] Throughput: 924.5 qps",
        "[I] Latency: min = 1 ms, max = 2 ms, mean = 1.9 ms, median = 1.9 ms",
    ]
    body = "".join(f"[03/14/2026-{_clock(number // 130)}] {line}\n" for number, line in enumerate(lines))
    return Sample(banner.format("RUNNING") + body + banner.format("PASSED"), 1)


def dense_torch_tensorrt(builds=2000):
    """A build every 25 lines. No two have the same figures, so that no cache flatters the result."""
    rng, lines = random.Random(2), []
    for number in range(builds):
        context = f"{_clock(2 * number)} torch_tensorrt [TensorRT Conversion Context]"
        lines.append(
            f"{context} WARNING: WARNING The logger passed into createInferBuilder differs from one already "
            "registered for an existing builder, runtime, or refitter. So the current new logger is ignored."
        )
        built = [
            _NOW.format(
                "Init builder kernel library", rng.randint(600, 800), 2, 20000 + number, 1344 + number
            ),
            "Global timing cache in use. Profiling results in this builder pass will be stored.",
            "Compiler backend is used during engine build.",
            *_engine_figures(rng),
            f"Serialized {rng.randint(20, 99)} bytes of code generator cache.",
            f"Serialized {rng.randint(10**6, 10**7)} bytes of compilation cache.",
            f"Serialized {5000 + number} timing cache entries",
        ]
        later = context.replace(_clock(2 * number), _clock(2 * number + 1))
        lines += (f"{context if index < 4 else later} INFO: {line}" for index, line in enumerate(built))
        loaded = [
            f"Loaded engine size: {rng.randint(1, 99)} MiB",
            "[MS] Running engine with multi stream info",
            "[MS] Number of aux streams is 1",
            "[MS] Number of total worker streams is 2",
            "[MS] The main stream provided by execute/enqueue calls is the first worker stream",
            "[MS] The main stream waits for the others",
            _NOW.format("TensorRT-managed allocation in IExecutionContext creation", 0, 10, 1, 72 + number),
        ]
        lines += (f"INFO: [Torch-TensorRT] - {line}" for line in loaded)
    return Sample("\n".join(lines) + "\n", builds)


def faulted_gpu(errors=400_000):
    """Every inference fails in the same words, 200 times a second."""
    error = (
        "[TRT] [E] IExecutionContext::enqueueV3: Error Code 1: Cuda Runtime "
        "(an illegal memory access was encountered)"
    )
    lines = (f"[03/14/2026-{_clock(number // 200)}] {error}\n" for number in range(errors))
    return Sample("".join(lines), 0, errors)


def triton_requests():
    """--log-verbose=1 under load."""
    rng, lines = random.Random(3), ['model_lifecycle.cc:472] "loading: ranker:1"']
    lines.append("model_lifecycle.cc:839] \"successfully loaded 'ranker'\"")
    for _ in range(4000):
        address = f"0x7f{rng.getrandbits(40):010x}"
        lines += [
            'http_server.cc:4582] "HTTP request: 2 /v2/models/ranker/infer"',
            "model_lifecycle.cc:339] \"GetModel() 'ranker' version -1\"",
            'infer_request.cc:132] "[request id: <id_unknown>] Setting state from INITIALIZED to PENDING"',
            f'infer_request.cc:905] "prepared: [{address}] request id: , model: ranker, version: -1"',
            'tensorrt.cc:390] "model ranker, instance ranker_0_0, executing 1 requests"',
            f'pinned_memory_manager.cc:198] "pinned memory allocation: size 4096, addr {address}"',
            'instance_state.cc:1307] "TRITONBACKEND_ModelExecute: model ranker_0_0 released 1 requests"',
        ]
    return Sample("".join(f"I0314 09:00:00.{n:06} 1 {line}\n" for n, line in enumerate(lines)), 0)


def vllm_requests():
    """--enable-log-requests under load, after a start."""
    rng, api = random.Random(5), "(APIServer pid=1)"
    lines = [
        f"{api} INFO 03-14 09:00:00 [api_server.py:1839] vLLM API server version 0.11.0",
        f"{api} INFO 03-14 09:00:00 [api_server.py:1912] Starting vLLM API server 0 on http://0.0.0.0:8000",
    ]
    words = ("the", "model", "order", "Error:", "summary", "please", "server", "version", "of", "translate")
    for number in range(6000):
        logged, request = f"{api} INFO 03-14 {_clock(number // 20)}", f"chatcmpl-{rng.getrandbits(128):032x}"
        prompt = " ".join(rng.choices(words, (30, 5, 5, 0.05, 5, 5, 2, 2, 30, 5), k=rng.randint(10, 120)))
        lines += [
            f"{logged} [logger.py:40] Received request {request}: prompt: '{prompt}', params: "
            "SamplingParams(n=1, presence_penalty=0.0, frequency_penalty=0.0, temperature=0.7, top_p=0.9, "
            f"seed=None, stop=[], ignore_eos=False, max_tokens={rng.randint(16, 4096)}), lora_request: None.",
            f"{logged} [async_llm.py:316] Added request {request}.",
            f'{api} INFO:     192.0.2.7:{40000 + number} - "POST /v1/chat/completions HTTP/1.1" 200 OK',
        ]
        if number % 200 == 0:
            lines.append(
                f"{logged} [loggers.py:127] Engine 000: Avg prompt throughput: {rng.randint(0, 9000)}.0 "
                f"tokens/s, Avg generation throughput: {rng.randint(0, 900)}.0 tokens/s, Running: 9 reqs"
            )
    return Sample("\n".join(lines) + "\n", 0)


def unrelated_pod():
    """Access logs, JSON and the odd traceback: what a DaemonSet mostly reads."""
    rng, lines = random.Random(4), []
    for number in range(8000):
        trace = f"{rng.getrandbits(128):032x}"
        level = "error" if number % 50 == 0 else "info"
        lines.append(
            f'192.0.2.{number % 255} - - [14/Mar/2026:09:00:00 +0000] "GET /{trace} HTTP/1.1" 200 512'
        )
        lines.append(json.dumps({"level": level, "msg": "request served", "trace": trace, "ms": number}))
        if number % 200 == 0:
            lines += [
                "Traceback (most recent call last):",
                '  File "app.py", line 3',
                "ValueError: no such id",
            ]
    return Sample("\n".join(lines) + "\n", 0).in_cri()


def tiny_build(number):
    return (
        "[TRT] [I] Local timing cache in use.\n"
        f"[TRT] [I] Engine generation completed in {number % 997}.5 seconds.\n"
        "[TRT] [I] Peak memory usage of TRT CPU/GPU memory allocators: CPU 1 MiB, GPU 2 MiB\n"
    )
