"""Model and precision labels, from the paths and flags that tools print."""

import re
from collections.abc import Iterable

MAX_NAME = 128
_EXTENSION = re.compile(
    r"(?:\.(?:onnx|etlt|uff|caffemodel)_b\d+_\w+)?"  # DeepStream's name for a model's engine
    r"\.(?:onnx|plan|engine|trt|etlt|uff|caffemodel|prototxt|pb|bin|eng|ts|pt|ep)$",
    re.IGNORECASE,
)
_GENERIC_FILE = re.compile(r"model|engine|network|rank\d+|model_b\d+_(?:gpu|dla)\d+_\w+", re.IGNORECASE)
_GENERIC_FOLDER = re.compile(
    r"|\.{1,2}|~|[a-z]:|v?\d+|\d+-?gpus?|tp\d+|(?:b?fp?|int|bf)\d+|(?:trt[-_]?)?(?:models?|engines?)"
    r"|onnx|trt|tensorrt|tmp|data|out|outputs?|build|weights|workspace|mnt|root|opt|srv|app",
    re.IGNORECASE,
)
_GENERIC_WEIGHTS_FOLDER = re.compile(
    rf"{_GENERIC_FOLDER.pattern}|checkpoint[-_]?\d*|global_step_?\d+|snapshots|[0-9a-f]{{32,}}|hf|huggingface"
    r"|actor|merged|final|tp_\d+_pp_\d+",
    re.IGNORECASE,
)
_HUB_NAME = re.compile(r"(?!models?/)\w[\w.-]*(?:/[\w.:-]+)?")
_HUB_CACHE = re.compile(r"/models--([\w.-]{1,96}?)--([^/]+)")
# Windows begins a long path with \\?\, which is no query.
_QUERY = re.compile(r"\?(?![/\\])")
_TRITON_PLAN = re.compile(r"([^/\\]+)[/\\]\d+[/\\]model\.plan$")
_REDUCED_PRECISIONS = ("fp16", "bf16", "int8", "fp8", "int4", "fp4")
_PRECISION_WORD = re.compile(r"(?<![a-z0-9])(b?f|fp|b?float|int|i|half)(\d*)(?![a-z0-9])")
_SPELLINGS = {"f": "fp", "float": "fp", "bfloat": "bf", "i": "int", "half": "fp16"}


def model_name(path: str) -> str | None:
    """The file's name; for one such as `resnet/1/model.onnx`, the nearest folder that says something."""
    path = _QUERY.split(path, 1)[0]
    *folders, file = re.split(r"[/\\]", path.strip().strip("\"'")[-1024:])
    name = _EXTENSION.sub("", file)
    if _GENERIC_FILE.fullmatch(name):
        name = next((folder for folder in reversed(folders) if not _GENERIC_FOLDER.fullmatch(folder)), name)
    return name[:MAX_NAME] or None


def served_name(name: str) -> str | None:
    """A hub's name such as `Qwen/Qwen3-8B` as it is; for a path, the nearest folder that says something."""
    name = name.strip()[-1024:]
    if cached := _HUB_CACHE.search(name):
        name = f"{cached[1]}/{cached[2]}"
    elif not _HUB_NAME.fullmatch(name):
        folders = [folder for folder in re.split(r"[/\\]", _QUERY.split(name, 1)[0]) if folder]
        telling = (folder for folder in reversed(folders) if not _GENERIC_WEIGHTS_FOLDER.fullmatch(folder))
        name = next(telling, folders[-1] if folders else "")
    return name[:MAX_NAME] or None


def triton_model(engine_path: str) -> str | None:
    """The name that Triton will serve the engine under, if it is saved into a model repository."""
    found = _TRITON_PLAN.search(engine_path[-1024:])
    return found[1][:MAX_NAME] if found else None


def precision_of(enabled: Iterable[str]) -> str:
    chosen = set(enabled)
    return "+".join(each for each in _REDUCED_PRECISIONS if each in chosen) or "fp32"


def precision_in(text: str) -> str:
    """The precision label for any tool's list: `FP32+FP16`, `[TF32, INT8]`, `{<dtype.f16: 6>}`."""
    text = text.lower()
    if re.search("strongly.typed", text):
        return "strongly_typed"
    return precision_of(_SPELLINGS.get(kind, kind) + bits for kind, bits in _PRECISION_WORD.findall(text))
