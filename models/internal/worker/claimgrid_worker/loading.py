"""Loads models, and keeps the last few that were used."""

import gc
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

import torch
import transformers

from . import first_token, onednn
from .devices import device_of
from .protocol import Json, Options, Source, Unusable

MOST_LOADED = 3
NO_LIMIT = 1 << 30

T = TypeVar("T")
_loaded: dict[tuple[Source, str], object] = {}  # the one used last comes last


class Network(NamedTuple):
    model: torch.nn.Module
    tokenizer: transformers.PreTrainedTokenizerBase

    def limit(self, options: Options) -> int:
        """Returns the most tokens that the model may be given."""
        return window_of(self.model, options.window, self.tokenizer.model_max_length)


def window_of(model: torch.nn.Module | None, asked: int | None, usual: int | None) -> int:
    """Returns the window that was asked for, or else the usual one, as far as the model has positions for it."""
    window = int(min(asked or usual or NO_LIMIT, NO_LIMIT))
    if model is None:
        return window
    positions: int = getattr(model.config.get_text_config(), "max_position_embeddings", None) or NO_LIMIT
    # RoBERTa and its kin number their positions from after the padding's.
    embeddings = getattr(model.base_model, "embeddings", None)
    padding = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
    positions -= 0 if padding is None else padding + 1
    return min(window, positions) if positions > 0 else window


def kept(source: Source, use: str, make: Callable[[], T]) -> T:
    """Returns a model that is in memory, or else makes room for it and makes it."""
    key = (source, use)
    if key not in _loaded:
        unload(keep=MOST_LOADED - 1)
        try:
            _loaded[key] = make()
        except Unusable as error:
            if not _loaded or not isinstance(error.__cause__, torch.OutOfMemoryError):
                raise
        if key not in _loaded:
            unload(keep=0)
            _loaded[key] = make()
    _loaded[key] = _loaded.pop(key)
    return cast(T, _loaded[key])


def unload(keep: int) -> None:
    while len(_loaded) > keep:
        del _loaded[next(iter(_loaded))]
        gc.collect()


def origin(source: Source) -> Json:
    """Returns the arguments that every from_pretrained takes."""
    return {"revision": source.revision, "trust_remote_code": source.trust}


def placement(source: Source) -> Json:
    """Returns the arguments of from_pretrained that put the weights on their devices, and quantise them."""
    if not source.quantize:
        return {"device_map": source.device_map} if source.device_map else {}
    config = transformers.BitsAndBytesConfig(
        load_in_8bit=source.quantize == "8bit",
        load_in_4bit=source.quantize == "4bit",
        bnb_4bit_quant_type="nf4",
        bnb_4bit_compute_dtype=getattr(torch, source.precision),
    )
    return {"device_map": source.device_map or device_of(source), "quantization_config": config}


def base_of(source: Source) -> Source | None:
    """Returns the model that a folder of PEFT's adapters belongs to. Any other model has none."""
    path = Path(source.path, "adapter_config.json")
    if not path.is_absolute() or not path.exists() or path.with_name("config.json").exists():
        return None
    config = json.loads(path.read_text(encoding="utf-8"))
    return replace(source, path=config["base_model_name_or_path"], revision=config.get("revision"))


@contextmanager
def blaming(source: Source) -> Iterator[None]:
    """Puts a failure down to the model."""
    try:
        yield
    except Unusable:
        raise
    except Exception as error:
        raise Unusable(f"cannot load {source.path} on {device_of(source)}: {error}") from error


def config_of(source: Source) -> transformers.PreTrainedConfig:
    with blaming(source):
        weights = base_of(source) or source
        return transformers.AutoConfig.from_pretrained(weights.path, **origin(weights))


def load(source: Source, head: str, *, trained: bool = True, **arguments: object) -> Network:
    """Loads a model with a head such as "CausalLM". If it is not yet trained, only the head may be random."""
    with blaming(source):
        if base := base_of(source):
            net = load(base, head, trained=trained, **arguments)
            net.model.load_adapter(source.path)
            return net
        placed = placement(source)
        tokenizer = transformers.AutoTokenizer.from_pretrained(source.path, **origin(source))
        model, info = getattr(transformers, "AutoModelFor" + head).from_pretrained(
            source.path,
            output_loading_info=True,
            **{"dtype": getattr(torch, source.precision), **origin(source), **placed, **arguments},
        )
        body = model.base_model_prefix + "."
        lacking = [key for key in info["missing_keys"] if trained or (key.startswith(body) and "pooler" not in key)]
        if lacking:
            raise Unusable(
                f"{source.path} was not trained for {head}, as it lacks {min(lacking)}: "
                "fine-tune it, or choose another model"
            )
        if tokenizer.pad_token is None:
            tokenizer.pad_token = tokenizer.eos_token
        if getattr(model.config, "pad_token_id", None) is None:
            model.config.pad_token_id = tokenizer.pad_token_id
        first_token.narrow_output(model)
        if not placed:
            model.to(device_of(source))
        return Network(model.eval(), tokenizer)


def for_inference(net: Network) -> Network:
    """Makes a model that reads whole texts faster, and unfit for training."""
    onednn.replace_linear_layers(net.model)
    first_token.narrow_attention(net.model)
    return net


def network(source: Source, head: str) -> Network:
    return kept(source, head, lambda: for_inference(load(source, head)))
