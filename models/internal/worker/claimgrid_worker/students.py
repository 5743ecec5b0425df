"""Readies a model for training."""

import torch

from .classify import HEAD
from .loading import Network, base_of, blaming, config_of, load
from .prompts import chat_head
from .protocol import Json, Source, Unusable


def enrol(source: Source, job: Json) -> tuple[Network, torch.nn.Module | None]:
    """Returns the model, and the PEFT wrapper if it has adapters. New weights follow head_seed alone."""
    recipe, labels = job["recipe"], job["labels"]
    head = HEAD if labels else chat_head(source)
    rank = recipe.get("lora_rank", 8 if head == "CausalLM" or source.quantize else 0)
    if base_of(source):
        raise Unusable(f"{source.path} holds only adapters, which cannot be trained further: start from their base")
    # Small updates vanish in bfloat16, so only frozen weights are held in it.
    arguments: Json = {} if rank and not labels else {"dtype": torch.float32}
    stale = False
    if labels:
        labels, stale = arrange(source, labels)
        arguments |= {
            "id2label": dict(enumerate(labels)),
            "label2id": {label: i for i, label in enumerate(labels)},
            "problem_type": "single_label_classification",
            "ignore_mismatched_sizes": True,  # a head of another size is replaced
        }
    seed = recipe.get("head_seed", recipe["seed"])
    torch.manual_seed(seed)
    net = load(source, head, trained=not labels, **arguments)
    if stale:
        redraw_head(net.model)
    if job["added_tokens"]:
        if rank:
            raise Unusable("LoRA cannot learn added tokens: set lora_rank = 0")
        net.tokenizer.add_tokens(job["added_tokens"])
        if len(net.tokenizer) > net.model.get_input_embeddings().num_embeddings:
            # Drawn apart: tokens that all began at the mean would look alike to the model.
            net.model.resize_token_embeddings(len(net.tokenizer), mean_resizing=False)
    if not rank:
        return net, None

    import peft  # slow, and needed only here

    config = peft.LoraConfig(
        task_type="SEQ_CLS" if labels else None,
        revision=source.revision,  # of the base, for adapters that are saved apart
        r=rank,
        lora_alpha=recipe.get("lora_alpha", 2 * rank),
        lora_dropout=recipe["lora_dropout"],
        target_modules=recipe.get("lora_targets") or "all-linear",
    )
    with blaming(source):
        return net, peft.get_peft_model(net.model, config)


def arrange(source: Source, labels: list[str]) -> tuple[list[str], bool]:
    """Returns the labels in the head's order, and whether the base has a head of their number for other labels."""
    config = config_of(source)
    own = [str(label).lower() for _, label in sorted((config.id2label or {}).items())]
    if len(own) != len(labels) or not any("Classification" in name for name in config.architectures or []):
        return labels, False
    if sorted(own) != sorted(label.lower() for label in labels):
        return labels, True
    return sorted(labels, key=lambda label: own.index(label.lower())), False


def redraw_head(model: torch.nn.Module) -> None:
    """Gives new weights to the layer that scores the labels, as loading does if its size differs."""
    body = set(model.base_model.modules())
    layers = [m for m in model.modules() if isinstance(m, torch.nn.Linear) and m not in body]
    last = [layer for layer in layers if layer.out_features == model.config.num_labels][-1]
    spread = getattr(model.config, "initializer_range", 0.02)
    last.weight.data.copy_(torch.randn(last.weight.shape) * spread)
    if last.bias is not None:
        last.bias.data.zero_()
