"""Where a sentence model's two files are. Only `download` uses the network, and no code is ever loaded from a model."""

import os
import re
from binascii import crc32
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from core import durable
from core.errors import OxError
from core.workspace import cache

_TOKENIZER = "tokenizer.json"
_WEIGHTS = (
    "onnx/model_quantized.onnx",
    "model_quantized.onnx",
    "onnx/model.onnx",
    "model.onnx",
)  # the first that exists
_LIBRARIES = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")
_OTHER_MODEL = "`ox config set search.model` takes OWNER/NAME on Hugging Face, or a folder's absolute path."


class Missing(OxError):
    """Search by meaning cannot work here, so search goes by words."""


class Files(NamedTuple):
    tokenizer: str
    weights: str


def find(name: str) -> Files:
    """`name` is the setting `search.model`."""
    if not all(map(find_spec, _LIBRARIES)):
        raise Missing(
            "Search by meaning needs the `meaning` extra.",
            "In a clone of ox, run `pipx install --force '.[meaning]'`, or the same with `uv tool`. Then `ox index`.",
        )
    if name.startswith(("/", "~")):
        return _in_folder(Path(os.path.expanduser(name)))
    # A relative path would lead into whichever project ox runs in.
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name, re.ASCII):
        raise Missing(f"{name[:100]!r} names no model.", _OTHER_MODEL)
    found = _noted(name) or _in_the_hubs_cache(name)
    if found is None:
        raise NotDownloaded(f"The model {name} is not on this machine yet.", "Run `ox index` to download it.")
    return found


class NotDownloaded(Missing):
    pass


def _in_folder(folder: Path) -> Files:
    weights = next((folder / name for name in _WEIGHTS if os.path.isfile(folder / name)), None)
    if weights is None or not os.path.isfile(folder / _TOKENIZER):
        raise Missing(f"{folder} holds no model: it needs {_TOKENIZER} and model.onnx.", _OTHER_MODEL)
    return Files(str(folder / _TOKENIZER), str(weights))


def _note(name: str) -> Path:
    """It saves a query the import of the hub's client, and a timer may not know of HF_HOME."""
    return Path(cache.writable_file(f"models/{crc32(name.encode()):08x}.json") or os.devnull)


def _noted(name: str) -> Files | None:
    noted = durable.read_state(_note(name))
    files = Files(*(str(noted.get(field, "")) for field in Files._fields))
    return files if noted.get("name") == name and all(map(os.path.isfile, files)) else None


def _keep(name: str, files: Files) -> Files:
    with suppress(OSError):
        if _note(name).suffix:
            durable.write_json(_note(name), {"name": name, **files._asdict()})
    return files


def _in_the_hubs_cache(name: str) -> Files | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        tokenizer, *weights = (try_to_load_from_cache(name, each) for each in (_TOKENIZER, *_WEIGHTS))
    except ValueError:
        raise Missing(f"{name[:100]!r} names no model.", _OTHER_MODEL) from None
    present = [each for each in weights if isinstance(each, str)]
    return _keep(name, Files(tokenizer, present[0])) if isinstance(tokenizer, str) and present else None


def download(name: str) -> Files:
    """Into the hub's own cache, with its progress bars on a terminal."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        tokenizer = hf_hub_download(name, _TOKENIZER)
        for weights in _WEIGHTS:
            with suppress(EntryNotFoundError):
                return _keep(name, Files(tokenizer, hf_hub_download(name, weights)))
    except Exception as error:  # the client raises errors of many types
        why = str(error).strip().partition("\n")[0][:200].rstrip(".")
        way_out = "Check the network and run `ox index` again, or name a folder: `ox config set search.model PATH`."
        raise Missing(f"The model {name} could not be downloaded: {why}.", way_out) from None
    raise Missing(f"No ONNX file of {name} could be downloaded.", _OTHER_MODEL)
