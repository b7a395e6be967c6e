"""What runs in the demo's cluster, and when: some history, then the same half hour over and over."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random
from typing import NamedTuple
from uuid import UUID

from trtexporter.demo import frameworks, triton, trtllm_serve, vllm
from trtexporter.demo.pod import ROLLOUT_SECONDS, Gpu, Pod
from trtexporter.demo.trtexec import Trtexec

L4 = Gpu("NVIDIA L4", "8.9", 22478, "GPU-5c1e7a42-90d3-4b6f-a8e1-27f04c9d3b65")
A10G = Gpu("NVIDIA A10G", "8.6", 22502, "GPU-b7d20f19-3e84-4c5a-9f62-d81a6e0c47f3")
H100 = Gpu("NVIDIA H100 80GB HBM3", "9.0", 80995, "GPU-e94a6b08-71cf-42d7-b350-6c2f8d15a9e4")


class _Workload(NamedTuple):
    namespace: str
    name: str
    container: str
    program: Callable[[Pod, Random], None]
    is_deployment: bool = False


def _job(namespace: str, trtexec: Trtexec) -> _Workload:
    return _Workload(namespace, f"build-{trtexec.model.replace('_', '-')}", "trtexec", trtexec)


def _server(name: str, container: str, program: Callable[[Pod, Random], None]) -> _Workload:
    return _Workload("serving", name, container, program, is_deployment=True)


_RESNET = Trtexec("resnet50", L4, 48, peak_mib=310, engine_mib=49, qps=2140, timing_cache=True)
_YOLO = Trtexec("yolov8x", A10G, 440, peak_mib=6200, engine_mib=134, qps=176, version="8.6.1")
_BERT = Trtexec("bert_large", L4, 95, peak_mib=2700, engine_mib=642, qps=405, timing_cache=True)
_WHISPER = Trtexec("whisper_encoder", A10G, 420, peak_mib=11800, engine_mib=1215, qps=23, version="8.6.1")
_SEGFORMER = Trtexec("segformer_b5", A10G, 440, 4300, 171, 61, ("fp16", "int8"), "8.6.1")
_UNET = Trtexec("sdxl_unet", L4, 210, peak_mib=21300, engine_mib=4930, qps=3.1)
_REGRESSED_BERT = replace(_BERT, seconds=230, qps=262, timing_cache=False)

_EARLIER = [
    _job("vision", _RESNET),
    _job("language", _BERT),
    _job("vision", _YOLO),
    _server("assistant", "vllm", vllm.warm_start),
    _server("translator", "trtllm", trtllm_serve.builds_at_start),
]
_EARLIER_HOURS = (5.5, 4.5, 3.5, 2.5, 1.5)

# By the minute at which each starts. One of the TensorRT 8 builds, which log GPU memory, is always running.
_ROUND = [
    (0, _server("triton", "triton", triton.vision_server)),
    (0, _server("chat", "triton", triton.llm_server)),
    (0, _server("transcriber", "triton", triton.speech_server)),
    (0, _server("assistant", "vllm", vllm.cold_start)),
    (0, _job("speech", _WHISPER)),
    (2, _job("vision", _RESNET)),
    (4, _job("vision", Trtexec("centernet", L4, 0, failure="unsupported_operator"))),
    (5, _server("summarizer", "trtllm", trtllm_serve.crashes_once)),
    (6, _job("vision", _YOLO)),
    (8, _Workload("language", "build-llama3", "trtllm-build", frameworks.llm_build)),
    (12, _job("vision", _SEGFORMER)),
    (14, _job("imaging", _UNET)),
    (16, _Workload("video", "traffic-cameras", "deepstream", frameworks.deepstream, is_deployment=True)),
    (18, _job("speech", _WHISPER)),
    (20, _job("language", _REGRESSED_BERT)),
    (20, _server("coder", "vllm", vllm.crash_loop)),
    (21, _Workload("vision", "compile-detr", "pytorch", frameworks.torch_compile)),
    (22, _job("language", Trtexec("t5_decoder", H100, 0, engine_mib=310, failure="invalid_shape"))),
    (24, _job("vision", _YOLO)),
    (25, _job("vision", Trtexec("pointpillars", L4, 70, 880, 12, faults_in_inference=True))),
    (26, _job("imaging", Trtexec("sam_vit_h", L4, 150, 26400, 1240, failure="out_of_memory"))),
]
# The demo opens with one round behind it and the next under way, so that there is something to see at once.
_HEAD_START_SECONDS = ROLLOUT_SECONDS + 100

_HASH_ALPHABET = "456789bcdf"
_SUFFIX_ALPHABET = "bcdfghjklmnpqrstvwxz2456789"


def pods(opening: float) -> Iterator[Pod]:
    """Every pod, in the order in which they start, without end. The first ones start before `opening`."""
    random = Random(0)
    for hours in _EARLIER_HOURS:
        for position, workload in enumerate(_EARLIER):
            yield _run(workload, opening - hours * 3600 + position * 600, random)
    for round_start in itertools.count(opening - _HEAD_START_SECONDS, ROLLOUT_SECONDS):
        for minute, workload in _ROUND:
            yield _run(workload, round_start + minute * 60, random)


def _run(workload: _Workload, start: float, random: Random) -> Pod:
    suffixes = ["".join(random.choices(_HASH_ALPHABET, k=10))] if workload.is_deployment else []
    suffixes.append("".join(random.choices(_SUFFIX_ALPHABET, k=5)))
    uid = UUID(int=random.getrandbits(128), version=4)
    pod = Pod(workload.namespace, "-".join([workload.name, *suffixes]), str(uid), workload.container, start)
    workload.program(pod, random)
    return pod
