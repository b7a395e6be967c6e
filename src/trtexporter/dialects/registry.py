"""The dialects, in the order in which their rules are tried."""

from trtexporter.dialects import (
    applications,
    deepstream,
    marker,
    nim,
    onnxruntime,
    polygraphy,
    process,
    serving,
    tensorrt,
    tensorrt_llm,
    tensorrt_llm_executor,
    tensorrt_trouble,
    tf_trt,
    torch_tensorrt,
    triton,
    trtexec,
    vllm,
)

DIALECTS = (
    marker.DIALECT,
    process.WRAPPER,
    # Wrappers come first, since their verdicts often quote TensorRT.
    trtexec.DIALECT,
    triton.DIALECT,
    vllm.DIALECT,
    tensorrt_llm_executor.DIALECT,
    nim.DIALECT,
    tensorrt_llm.DIALECT,
    torch_tensorrt.DIALECT,
    onnxruntime.DIALECT,
    polygraphy.DIALECT,
    deepstream.DIALECT,
    tf_trt.DIALECT,
    applications.DIALECT,
    # Before TensorRT's: a crash is often printed onto the end of a half-written line.
    process.CRASHES,
    serving.DIALECT,
    tensorrt.DIALECT,
    tensorrt_trouble.DIALECT,
    process.EXCEPTIONS,
)
