"""From the words of an error to its root cause.

Phrases are matched without regard to case, and the first group that fits a line wins, so a group comes
before any whose phrases its own lines also hold. ` … ` joins parts that must all be present.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple
from zlib import crc32

from trtexporter.dialects.dialect import excerpt
from trtexporter.records.reasons import Cause, Reason, Weight


class _Group(NamedTuple):
    reason: Reason
    phrases: str
    weight: Weight = Weight.SPECIFIC
    reason_in_build: Reason | None = None


_Phrase = tuple[str, list[str], _Group]
"""Its first part, its other parts, and its group."""

_GROUPS = (
    # Lines that only say that something earlier went wrong.
    _Group(
        "unknown",
        """engine != nullptr | engineptr != nullptr | engine deserialization failed
        | deserialize the cuda engine failed | invalid_state: std::exception
        | failed_execution: std::exception | --- begin node --- | --- end node ---
        | engine core initialization failed | engine process failed to start | failed to load all models
        | enginecore encountered an issue | executor worker returned error
        | workerproc initialization failed""",
        Weight.UNEXPLAINED,
    ),
    # TensorRT-RTX builds on a host with no driver, where lines such as catchCudaError's trail every error.
    _Group("cuda_error", "(cudaerror 35:", Weight.AFTERMATH),
    # The loader's "cannot allocate memory in static TLS block".
    _Group("missing_plugin", "in static tls block"),
    _Group(
        "kv_cache_too_small",
        """no available memory for the cache blocks | to serve at least one request
        | tokens that can be stored in kv cache | maxtokensinpagedkvcache must be large enough
        | kv cache … large enough to process at least | impossible to fit in any sequence in kvcache
        | exceeds available mamba cache blocks""",
    ),
    _Group(
        "insufficient_workspace",
        """try increasing the workspace size with | insufficient workspace | workspace is too small
        | not enough workspace | bytes of scratch space, but only | exceeded mem budget | exceeds mem budget
        | myelintargetsetpropertymemorysize called with invalid memory size
        | sufficient workspace memory to run | within workspace limit""",
    ),
    _Group(
        "out_of_memory",
        """out of memory | outofmemory | out_of_memory | there may not be enough free memory | std::bad_alloc
        | memory allocation failed | -byte allocation failed | cudaerrormemoryallocation | _alloc_failed
        | failed_allocation | memoryerror | cannot allocate memory | unable to allocate memory
        | failed to allocate memory | could not allocate memory | cuda error in allocate: 2 | cuda error 2 for
        | due to insufficient memory | due to insuficient memory | due to oom error
        | device memory is insufficient | nvmapmemalloc | insufficient gpu memory | on startup is less than
        | --shm-size | while creating shared memory segment | failed to increase the shared memory pool
        | failed to extend /dev/shm | node running low on memory | resource exhausted: oom
        | can't allocate memory | failed to cuda calloc""",
    ),
    _Group("port_in_use", "address already in use | socket … already in use | eaddrinuse"),
    _Group(
        "download",
        """gatedrepoerror | gated repo | repositorynotfounderror | repository not found | entrynotfounderror
        | revisionnotfounderror | hfhubhttperror | offlinemodeisenabled | couldn't connect to 'http
        | not a valid model identifier | error: … huggingface.co/ … /resolve/
        | client error … huggingface.co | connectionpool(host='huggingface.co | cas service error
        | client error … ngc.nvidia.com | error sending request for url | manifestdownloaderror
        | errors fetching files | initializing ngc repo | connectionpool( … .hf.co
        | not have permission to access … ngc | invalid repository id or local directory""",
    ),
    _Group("file_io", "repo id must be in the form | repo id must use alphanumeric"),
    _Group(
        "version_mismatch",
        """version tag does not match | not compatible with this version of tensorrt
        | generated on an incompatible device | incompatible serialization version | serialized engine version
        | serialization version is not supported | serializationversion failed | kserialization_version failed
        | platform specific tag mismatch | built to run on the loaded tensorrt runtime platform
        | only supported on the target runtime platform | with lean runtime | lean runtime … version compatib
        | old deserialization call on a newer plan | no compatible device was found
        | exported with a different version | different torch-tensorrt abi version
        | engine plan file is not compatible | safeversionread | is not available on tensorrt version
        | tensorrt. … ' has no attribute | module 'tensorrt' has no attribute | unsupported model ir version
        | does not recognize this architecture | model architectures … are not supported
        | unknown architecture for | opset … is under development | maximum supported version for reading""",
    ),
    _Group(
        "cuda_error",
        """libcuda.so … cannot open shared | libcudart … cannot open shared | libcublas … cannot open shared
        | libcudnn … cannot open shared | libnvinfer … cannot open shared | libnvrtc … cannot open shared
        | libnvonnxparser … cannot open shared | libnvdla … cannot open shared
        | load library … nvinfer_builder_resource | load library … nvinfer.dll | load library … nvinfer_1
        | load library … cudnn | load library … cublas | please install tensorrt libraries""",
    ),
    _Group(
        "missing_dependency",
        """modulenotfounderror | no module named | importerror | error while loading shared libraries
        | failed to find c compiler | could not find nvcc | python.h: no such file
        | no such file or directory: 'ninja' | nvcc: not found""",
    ),
    _Group(
        "missing_plugin",
        """iplugincreator not found | serialization assertion creator failed | cannot deserialize plugin
        | could not load plugin library | could not load library | unable to open library
        | unable to load shared library | unable to load backend library | unable to find backend library
        | unable to find … for model … searched: | unable to register default tensorrt plugins
        | could not open custom lib | could not open lib: | could not find custom engine creation function
        | cannot open shared object file | undefined symbol""",
    ),
    _Group(
        "missing_plugin",
        "could not find plugin | cannot find plugin | plugin not found | plugin was not found",
        reason_in_build="unsupported_operator",
    ),
    _Group(
        "unsupported_hardware",
        """unsupported sm | is not supported by this tensorrt release | require hardware with
        | requires hardware with | is only supported in sm | cannot create dla engine | with dla core id
        | but platform does not support | dla supports only | dla is not supported | not supported on dla
        | unsupported on dla | dla validation failed | no kernel image is available | unsupported architecture
        | unsupported gpu | cannot be enabled except on | not supported on this platform
        | not supported by the platform | no safety builds are supported | unsupported compute capability
        | is not supported on this gpu | not supported on … architecture | unsupported data type, pre sm
        | gpu fallback is not enabled | gpu_fallback … dla | only supported on gpus with compute capability
        | is not supported for the current gpu | minimum capability | only supports ampere
        | not supported in this architecture | requires gpus with sm | out of resource: shared memory""",
    ),
    _Group(
        "file_io",
        """input file cannot be found | is not a regular file | could not open file | failed to open file
        | failed to read from file | cannot open engine file | error opening engine file
        | error loading engine file | failed to open engine file | saving engine to file failed
        | cannot write to filestreamwriter | failed to read plan file | reading engine file … failed
        | cannot access … file | opened error | no space left on device | permission denied
        | read-only file system | no such file or directory | filenotfounderror | isadirectoryerror
        | notadirectoryerror | fileexistserror | permissionerror | disk quota exceeded
        | unable to find … for model instance | can't find engine cache | failed to open text file
        | failed to open binary file | version directory is not present | not found in any model repository
        | could not open … onnx | failed to poll from model repository | failed to stat file
        | failed to open directory | does not appear to have a file named | cannot find any model weights
        | file doesn't exist | python model file not found | model.py does not exist
        | can't load the configuration of | can't load tokenizer for | could not detect config format
        | no supported config format found""",
    ),
    # What went wrong is in NCCL's own warning, if that was logged.
    _Group(
        "communication",
        """nccl error | ncclsystemerror | ncclinternalerror | ncclremoteerror | ncclunhandledcudaerror
        | ncclinvalidusage | distbackenderror | distnetworkerror | diststoreerror | mpi_err_
        | error occurred in mpi_ | gloo … connection | gloo … timed out | connectfullmesh
        | failed: mpi error | collective operation timeout""",
        Weight.BARE_PARSE,
    ),
    _Group(
        "hung",
        "hang detected | engine iteration timed out | no heartbeat received | rpc call to … timed out",
        Weight.ASSERTION,
    ),
    _Group(
        "cuda_error",
        """illegal memory access | cuda initialization failure | cuda driver version is insufficient
        | cuda driver is a stub | no cuda-capable device | cannot find device id
        | cannot find any available devices | invalid device ordinal
        | failed to query cuda driver | could not initialize cudnn | could not initialize cublas
        | unspecified launch failure | misaligned address | forward compatibility was attempted
        | unsupported toolchain | unable to set device for | cuda runtime ( | cuda driver ( | cuda error
        | cuda failure | cuda runtime error | cuda_error_ | cudnn error in | cudnn ( | cublas error in
        | cublas ( | cudnn_status_ | cublas_status_ | no gpus are available | no cuda gpus are available
        | failed to infer device type | found no nvidia driver | driver on your system is too old
        | cuda unknown error | cudagetdevicecount | device-side assert | triton error [cuda]
        | cannot re-initialize cuda | cuda-capable device … busy or unavailable""",
    ),
    _Group(
        "calibration",
        """calibrateengine | calibrator.cpp | calibration failure | calibration failed | calibration table
        | calibration engine failed | init calibration params | calibration cache | calibration profile is
        | no scaling factors | must have dynamic range | setting dynamic range | tensor dynamic range
        | int8 dynamic range | could not find scales | tensor scales | scale coefficients must
        | symmetric quantization | non-zero zero point | scale and zero point | number of scales
        | scale with no coefficients | dequantization layer | quantization layer | quantization.cpp
        | quantizations. | quantizebias | qdqgraphoptimizer | a dequantizelayer can only
        | int8 mode needs to be enabled | int8 calibrator not specified | exception caught in get_batch""",
    ),
    _Group(
        "invalid_shape",
        """no optimization profile has been defined | must have optimization profile | min<=opt<=max
        | optimization profile is invalid | optimization profile is missing | any optimization profile
        | not self-consistent | values for profile | dimension in profile | dimensions in profile
        | violate shape constraints | dimension mismatch | dimensions mismatch | mismatching dimensions
        | mismatch in number of dimensions | must have same dimensions | must have the same dimensions
        | must have same number of dimensions | dimensions must be equal | incompatible dimensions
        | dimensions not compatible | must be conformable | broadcast-compatible | failed to broadcast
        | cannot broadcast | could not broadcast | not broadcastable | change volume | changes volume
        | reshape wildcard | reshape dimension of -1 | volume exceeds | error in set dimensions to profile
        | error in set shape values | does not take explicit shapes | profile shapes validation failed
        | generate optimization profiles | does not match model dims | could not compute dimensions
        | has no shape specified | but input has static dimensions | shapes are incompatible
        | invalid input shape | cannot find input tensor with name | setbindingdimensions | setinputshape
        | allinputdimensionsspecified | allinputshapesspecified | ioptimizationprofile::setdimensions
        | dimensions are required | optimizationprofile.cpp | in profile … does not match network""",
    ),
    _Group(
        "unsupported_operator",
        """no importer registered for op | unsupported_node | unsupported_graph | [8] assertion failed
        | [7] assertion failed | unsupported onnx data type | unsupported data type | unsupported datatype
        | unsupported cast | unsupported operation | unsupported layer | unsupportedoperator
        | does not support uint8 | failed to convert onnx dat | this version of tensorrt only supports
        | this version of tensorrt does not support | tensorrt does not support | is unsupported in
        | must be an initializer | a layer that does not support it | unsupported shape-tensor
        | cannot be used to compute a shape tensor | plugins within foreign nodes | pluginv2layer does not
        | not currently supported | not currently fully supported | no such converter was found
        | not all operations in graph are supported | unable to convert all operations
        | unable to convert node | failed to evaluate node | unable to get schema for node
        | not supported within a loop body | k exceeds the maximum value
        | could not find any supported formats | doesn't report any supported format""",
    ),
    _Group(
        "bad_arguments",
        """unknown option | model missing or format not recognized | invalid datatype | invalid tensorformat
        | invalid ioformat | must specify only --optshapes | should not be used when the input model
        | should not be used with onnx | unknown memory pool | unknown tactic source | unknown preview feature
        | unknown sparsity mode | unknown precision constraints | unknown profilingverbosity
        | unknown hardwarecompatibilitylevel | must be prefixed with + or - | double check your input string
        | allowed to be enabled together | ioformats must match | invalid tensor names found
        | explicit batch dimension | is not configured in the builder | !config.getflag | mpisize == tp * pp
        | inconsistent setting of nvidia_tf32_override | unrecognized arguments
        | build param sanity check | but must be on gpu
        | there is no model file matched | no model files specified | format of provider option
        | [json.exception. | autofill failed | unable to autofill | configuration expects
        | configuration specifie | inference.modelconfig | directory name must equal model name
        | unexpected platform type | supports only gpu device | at least one version must be available
        | no model version was found | unexpected datatype | unexpected inference input
        | unexpected inference output | could not determine backend
        | must specify 'backend' | not unique across all model repositories | no such option
        | is greater than the derived max_model_len | must be divisible by tensor parallel size
        | number of required gpus exceeds | larger than the number of available gpus | trust_remote_code=true
        | is smaller than max_model_len | unknown quantization method | quantization method specified in
        | failed to read text proto | unrecognized option | llm got invalid argument
        | model-repository must be specified
        | failed to parse the arguments | cannot find the config file for | appears path-like
        | not aligned with the quantized weight shape | is not supported for quantization method
        | invalid tool call parser | enable-auto-tool-choice requires""",
    ),
    _Group(
        "invalid_model",
        """magic tag does not match | magic_tag failed | magictag | does not match archive size
        | remaining archive length | checksum does not match | empty memory buffer | empty blob
        | nothing to deserialize | plan file is empty | plan file is incorrect | failed to verify a plan tag
        | plan.size() >= | size >= sizeof | model_deserialize_failed | invalid_protobuf | message.decodeerror
        | error parsing text-format | sort the model topologically | input was not registered
        | tensor was not registered | could not find output blob | must be of same type
        | must have same input types | type mismatch detected | plan.header.size == blobsize
        | number of kernel weights does not match | count of … weights in kernel | safetensorerror
        | were not initialized from checkpoint | protobuf parsing failed | pytorchstreamreader failed
        | unrecognized model in | size mismatch for | there is no module or parameter named""",
    ),
    _Group(
        "no_implementation",
        """could not find any implementation | no implementation available | no implementation of layer
        | no implementation conforms | no conformant implementation | no implementation obeys""",
        Weight.NO_IMPLEMENTATION,
    ),
    _Group(
        "invalid_model",
        """failed to parse | could not parse onnx | parsing model failed | while parsing node | invalid_graph
        | invalid_node | invalid node | invalid_value | modelimporter.cpp | in function import
        | in function parse | [4] assertion failed | [5] assertion failed | [6] assertion failed
        | failed to import initial | network validation failed | failed validation | network.cpp::validate
        | must have at least one output""",
        Weight.BARE_PARSE,
    ),
    _Group("unknown", "failed to deserialize cuda engine", Weight.UNEXPLAINED),
    _Group(
        "crashed",
        """died unexpectedly | died, exit code | stub process … healthy | actordiederror
        | worker died during initialization | fatal signal from worker
        | engine process (pid … ) died | core exited unexpectedly | signal ( … ) received.""",
        Weight.CRASH,
    ),
    _Group(
        "internal_error",
        """internal error (assertion | assertion error in | internal error: assertion | assertion failure:
        | myelin | cask error in | : cask ( | unexpected exception | error code 2: internal error
        | error code 1: internal error | [error] assertion failed""",
        Weight.ASSERTION,
    ),
    _Group("missing_dependency", "pip install", Weight.ASSERTION),
    # Code 4 is TensorRT's "invalid configuration", whatever its label says.
    _Group("unknown", "error code 4:", Weight.ASSERTION, reason_in_build="invalid_model"),
    _Group("invalid_model", "error code 1: serialization | serialization error in", Weight.AFTERMATH),
    _Group("bad_arguments", "parameter check failed | api usage error", Weight.AFTERMATH),
)
_NOT_WORDS = re.compile("0x[0-9a-f]+|[^A-Za-z]")


def find_cause(text: str, at_most: Weight = Weight.SPECIFIC) -> Cause | None:
    """The cause that a line's words show, or None if no phrase fits."""
    if not (found := _first_group_in(text[:4096].lower())):
        return None
    group, position = found
    return Cause(group.reason, min(group.weight, at_most), excerpt(text, position), group.reason_in_build)


def cause_of(text: str, at_most: Weight = Weight.SPECIFIC, otherwise: Reason | None = None) -> Cause:
    """The line's cause. If no phrase fits, its reason is `otherwise`, or else `unknown`."""
    if cause := find_cause(text, at_most):
        return cause
    return Cause(otherwise, Weight.AFTERMATH, excerpt(text)) if otherwise else unexplained(text)


def raised_by(text: str) -> Cause:
    """The cause in an exception's words. Even unknown words are better evidence than a bare verdict."""
    return find_cause(text) or Cause("unknown", Weight.EXCEPTION, excerpt(text))


def request_id(text: str) -> str:
    """An id that all ranks and requests with one error share: a checksum of its first line's last words."""
    letters = _NOT_WORDS.sub("", text[:4096].partition("\\n")[0])
    return f"{crc32(letters[-40:].encode()):x}"


def unexplained(text: str) -> Cause:
    return Cause("unknown", Weight.UNEXPLAINED, excerpt(text))


def _first_group_in(lowered: str) -> tuple[_Group, int] | None:
    for first, others, group in _likely_phrases(_without_numbers(lowered)):
        if first in lowered and all(part in lowered for part in others):
            return group, lowered.find(first)
    return None


def _without_numbers(lowered: str) -> str:
    """What lines have in common that differ only in their stamps, addresses and sizes."""
    return lowered.encode().translate(None, b"0123456789abcdef").decode()


@lru_cache(64)
def _likely_phrases(without_numbers: str) -> list[_Phrase]:
    """The phrases that such a line may hold. It is cached: trying each is slow, and errors repeat."""
    return [
        phrase for first_without_numbers, phrase in _phrases() if first_without_numbers in without_numbers
    ]


@cache
def _phrases() -> list[tuple[str, _Phrase]]:
    split = ((phrase.strip().split(" … "), group) for group in _GROUPS for phrase in group.phrases.split("|"))
    return [(_without_numbers(parts[0]), (parts[0], parts[1:], group)) for parts, group in split]
