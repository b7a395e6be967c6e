"""A Job that builds an engine with trtexec, then benchmarks it."""

import math
from dataclasses import dataclass
from random import Random
from typing import Literal

from trtexporter.demo import tensorrt
from trtexporter.demo.pod import Gpu, Pod

_STAMP = "[%m/%d/%Y-%H:%M:%S] "
_BANNER_VERSIONS = {"8.6.1": "8601", "10.3.0": "100300"}
_READING_SECONDS = 4


@dataclass(frozen=True)
class Trtexec:
    model: str
    gpu: Gpu
    seconds: float
    peak_mib: int = 1024
    engine_mib: int = 64
    qps: float = 500
    precisions: tuple[str, ...] = ("fp16",)
    version: Literal["8.6.1", "10.3.0"] = "10.3.0"
    timing_cache: bool = False
    failure: Literal["out_of_memory", "unsupported_operator", "invalid_shape"] | None = None
    faults_in_inference: bool = False

    def __call__(self, pod: Pod, random: Random) -> None:
        _Run(self, pod, random).play()


class _Run:
    def __init__(self, job: Trtexec, pod: Pod, random: Random) -> None:
        self._job = job
        self._pod = pod
        self._random = random
        self._info = pod.logger(_STAMP + "[I] ")
        self._trt = pod.logger(_STAMP + "[I] [TRT] ")
        self._warning = pod.logger(_STAMP + "[W] [TRT] ", stderr=True)
        self._error = pod.logger(_STAMP + "[E] ", stderr=True)

    def play(self) -> None:
        self._pod.builds.append(self._job.failure)
        self._banner("RUNNING")
        self._start()
        if self._parse() and self._build():
            self._banner("PASSED" if self._benchmark() else "FAILED")
        else:
            self._error("Failed to create engine from model or file.", "Engine set up failed")
            self._banner("FAILED")

    def _banner(self, word: str) -> None:
        job = self._job
        flags = [f"--onnx=/onnx/{job.model}.onnx", f"--saveEngine=/models/{job.model}/1/model.plan"]
        flags += [f"--{precision}" for precision in job.precisions]
        if job.timing_cache:
            flags.append("--timingCacheFile=/cache/timing.cache")
        version = _BANNER_VERSIONS[job.version]
        self._pod.print(f"&&&& {word} TensorRT.trtexec [TensorRT v{version}] # trtexec {' '.join(flags)}")

    def _start(self) -> None:
        job, gpu = self._job, self._job.gpu
        self._info("=== Model Options ===", "Format: ONNX", f"Model: /onnx/{job.model}.onnx")
        self._info("=== Build Options ===", f"Precision: FP32+{'+'.join(job.precisions).upper()}")
        self._info("=== Device Information ===", f"Selected Device: {gpu.name}")
        if job.version != "8.6.1":
            self._info("Selected Device ID: 0", f"Selected Device UUID: {gpu.uuid}")
        self._info(f"Compute Capability: {gpu.compute_capability}")
        self._info(f"Device Global Memory: {gpu.memory_mib} MiB", f"TensorRT version: {job.version}")
        self._trt(tensorrt.memory_change("Init CUDA", 0, 21, 256))
        self._pod.wait(2)
        self._trt(tensorrt.memory_change("Init builder kernel library", 266, 1467, 522))

    def _parse(self) -> bool:
        job = self._job
        self._info("Start parsing network model.")
        self._trt(f"Input filename:   /onnx/{job.model}.onnx")
        if job.version == "8.6.1":
            self._warning(
                "onnx2trt_utils.cpp:374: Your ONNX model has been generated with INT64 weights, while "
                "TensorRT does not natively support INT64. Attempting to cast down to INT32."
            )
        seconds = self._vary(job.engine_mib / 60)
        self._pod.wait(seconds)
        refused = job.failure == "unsupported_operator"
        if refused:
            self._trt("No importer registered for op: DeformConv2d. Attempting to import as plugin.")
            self._error(
                "[TRT] ModelImporter.cpp:949: While parsing node number 212 "
                '[DeformConv2d -> "/neck/dcn_output_0"]:',
                "[TRT] ModelImporter.cpp:954: ERROR: onnxOpCheckers.cpp:781 "
                "In function checkFallbackPluginImporter:",
            )
            self._pod.print(
                '[6] creator && "Plugin not found, are the plugin name, version, and namespace correct?"',
                stderr=True,
            )
            self._error("Failed to parse onnx file")
        self._info(f"Finished parsing network model. Parse time: {seconds:g}")
        if refused:
            self._error("Parsing model failed")
        return not refused

    def _build(self) -> bool:
        job = self._job
        if job.failure == "invalid_shape":
            return self._give_up(
                "Error[4]: IBuilder::buildSerializedNetwork: Error Code 4: API Usage Error "
                "(Network has dynamic or shape inputs, but no optimization profile has been defined.)"
            )
        calibrating = self._calibrate() if "int8" in job.precisions else 0
        seconds, peak_mib = self._vary(job.seconds), round(self._vary(job.peak_mib))
        optimizing = seconds * 0.06
        self._pod.wait(optimizing)
        if job.version == "8.6.1":
            self._trt(f"Graph optimization time: {optimizing:g} seconds.")
        self._trt(tensorrt.timing_cache(shared=job.timing_cache))
        self._select_tactics(seconds - optimizing, peak_mib)
        if job.failure == "out_of_memory":
            self._error(f"Error[1]: {tensorrt.OUT_OF_MEMORY}")
            self._warning(
                f"Requested amount of GPU memory ({peak_mib * tensorrt.MIB} bytes) could not be allocated. "
                "There may not be enough free memory for allocation to succeed."
            )
            return self._give_up(f"Error[10]: {tensorrt.no_implementation('/blocks.0/attn/MatMul')}")
        self._trt(*tensorrt.engine_generated(seconds - optimizing, job.engine_mib, peak_mib))
        self._pod.wait(1)
        self._info(f"Engine built in {calibrating + seconds + 1:g} sec.")
        self._info(f"Created engine with size: {job.engine_mib} MiB")
        return True

    def _calibrate(self) -> float:
        seconds = self._vary(24)
        self._trt("Starting Calibration.")
        self._pod.wait(seconds)
        self._trt(f"Calibration completed in {seconds:g} seconds.")
        return seconds

    def _select_tactics(self, seconds: float, peak_mib: int) -> None:
        if self._job.version != "8.6.1":
            self._pod.wait(seconds)
            return
        # TensorRT 8 logs the device's memory whenever it opens cuBLAS or cuDNN. Later versions use neither.
        readings = round(seconds / _READING_SECONDS)
        for reading in range(readings):
            load = math.sin(2.6 * reading / readings) * self._random.uniform(0.75, 1)
            step = "Init cuDNN" if reading % 2 else "Init cuBLAS/cuBLASLt"
            self._trt(tensorrt.memory_change(step, 8, 1800 + 6 * reading, 530 + round(peak_mib * load)))
            self._pod.wait(seconds / readings)
        self._warning(
            "TensorRT encountered issues when converting weights between types and that could affect "
            "accuracy.",
            "- 41 weights are affected by this issue: Detected subnormal FP16 values.",
        )

    def _give_up(self, error: str) -> bool:
        self._error(error, "Engine could not be created from network", "Building engine failed")
        return False

    def _benchmark(self) -> bool:
        job = self._job
        self._trt(f"Loaded engine size: {job.engine_mib} MiB")
        self._info(f"Engine deserialized in {self._vary(job.engine_mib / 900):g} sec.")
        activation_mib = job.peak_mib // 9
        self._trt(tensorrt.context_created(activation_mib, job.engine_mib + activation_mib))
        self._info("Starting inference")
        self._pod.wait(3)
        if job.faults_in_inference:
            self._error(
                "Error[1]: IExecutionContext::enqueueV3: Error Code 1: Cuda Runtime "
                "(an illegal memory access was encountered)",
                "Error occurred during inference",
            )
            return False
        qps = self._vary(job.qps)
        self._info("=== Performance summary ===", f"Throughput: {qps:g} qps")
        shares = {
            "Latency": 1.12,
            "Enqueue Time": 0.2,
            "H2D Latency": 0.1,
            "GPU Compute Time": 0.99,
            "D2H Latency": 0.03,
        }
        for stage, share in shares.items():
            ms = 1000 / qps * share
            self._info(
                f"{stage}: min = {ms * 0.96:g} ms, max = {ms * 1.4:g} ms, mean = {ms * 1.01:g} ms, "
                f"median = {ms:g} ms, percentile(90%) = {ms * 1.04:g} ms, "
                f"percentile(95%) = {ms * 1.08:g} ms, percentile(99%) = {ms * 1.2:g} ms"
            )
        return True

    def _vary(self, figure: float) -> float:
        return figure * self._random.uniform(0.96, 1.04)
