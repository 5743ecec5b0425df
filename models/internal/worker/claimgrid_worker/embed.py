"""Embeddings, by sentence-transformers."""

import base64
from dataclasses import replace

import torch

from . import onednn
from .batches import answer_each
from .devices import device_of
from .loading import blaming, kept, origin, placement, window_of
from .protocol import Answer, Json, Options, Source


def load(source: Source) -> torch.nn.Module:
    from sentence_transformers import SentenceTransformer  # slow, and needed only here

    with blaming(source):
        arguments = {"dtype": source.precision, **placement(source)}
        device = None if "device_map" in arguments else device_of(source)
        return SentenceTransformer(source.path, device=device, model_kwargs=arguments, **origin(source))


def load_to_infer(source: Source) -> torch.nn.Module:
    model = load(source).eval()
    onednn.replace_linear_layers(model)
    return model


def load_to_train(source: Source) -> torch.nn.Module:
    """Loads every weight in full, since small updates vanish otherwise."""
    return load(replace(source, precision="float32", quantize=None))


def limit_of(model: torch.nn.Module, window: int | None) -> int:
    """Returns the most tokens that the model may be given."""
    return window_of(model.transformers_model, window, model.max_seq_length)


def lengths_of(model: torch.nn.Module, texts: list[str]) -> list[int]:
    """Returns the number of tokens in each text, with the model's own prompt."""
    prompt = model.prompts.get(model.default_prompt_name, "")
    return [len(ids) for ids in model.tokenizer([prompt + text for text in texts], truncation=False)["input_ids"]]


def features_of(model: torch.nn.Module, texts: list[str]) -> Json:
    """Returns the model's input for a batch."""
    features = model.preprocess(texts, prompt=model.prompts.get(model.default_prompt_name) or None)
    return {name: v.to(model.device) if torch.is_tensor(v) else v for name, v in features.items()}


def vectors_of(model: torch.nn.Module, features: Json) -> torch.Tensor:
    return model(features)["sentence_embedding"]


def forward(model: torch.nn.Module, texts: list[str]) -> torch.Tensor:
    """Returns the vectors that embed would give, with their gradients."""
    return vectors_of(model, features_of(model, texts))


def embed(source: Source, options: Options, texts: list[str]) -> list[Answer]:
    model = kept(source, "embed", lambda: load_to_infer(source))
    own = model.max_seq_length
    limit = limit_of(model, options.window)
    lengths = lengths_of(model, texts)

    def prepare(batch: list[int]) -> Json:
        return features_of(model, [texts[i] for i in batch])

    def run(_: list[int], features: Json) -> list[Answer]:
        vectors = vectors_of(model, features)[:, : model.truncate_dim].float().cpu().numpy()
        return [{"vector": base64.b64encode(vector.astype("<f4").tobytes()).decode()} for vector in vectors]

    model.max_seq_length = limit
    try:
        return answer_each(model, lengths, limit, options, prepare, run)
    finally:
        model.max_seq_length = own
