"""Spares a classifier's last layer the work on all tokens but the first, which is all that these models' heads read."""

import copy

import torch
import transformers

ARCHITECTURES = {name + "ForSequenceClassification" for name in ("Bert", "Electra", "Roberta", "XLMRoberta")}
ATTENTION = "sdpa_of_first_token"


def narrow_output(model: torch.nn.Module) -> None:
    """Has the steps after the attention take only the first token."""
    if type(model).__name__ in ARCHITECTURES:
        after_attention = model.base_model.encoder.layer[-1].attention.output
        after_attention.register_forward_pre_hook(lambda _, states: tuple(state[:, :1] for state in states))


def narrow_attention(model: torch.nn.Module) -> None:
    """Has only the first token attend."""
    if type(model).__name__ not in ARCHITECTURES or model.config._attn_implementation != "sdpa":
        return
    attention = model.base_model.encoder.layer[-1].attention.self
    if hasattr(attention, "config") and not model.config.is_decoder:
        transformers.AttentionInterface.register(ATTENTION, attend)
        attention.config = copy.deepcopy(attention.config)  # which all the layers share
        attention.config._attn_implementation = ATTENTION


def attend(
    layer: torch.nn.Module,
    queries: torch.Tensor,
    keys: torch.Tensor,
    values: torch.Tensor,
    mask: torch.Tensor | None,
    **arguments: object,
) -> tuple[torch.Tensor, None]:
    """Gives every token the first one's result."""
    sdpa = transformers.AttentionInterface()["sdpa"]
    first, _ = sdpa(layer, queries[:, :, :1], keys, values, None if mask is None else mask[:, :, :1], **arguments)
    return first.expand(-1, queries.shape[2], -1, -1), None
