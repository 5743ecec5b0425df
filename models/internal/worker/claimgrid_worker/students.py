"""Readies a model for training, and saves the result as a standard folder."""

import torch

from .classify import HEAD
from .loading import Network, blaming, load
from .prompts import chat_head
from .protocol import Json, Source, Unusable


def enrol(source: Source, job: Json) -> tuple[Network, torch.nn.Module | None]:
    """Returns the model, and the PEFT wrapper if it has adapters. New weights follow head_seed alone."""
    recipe, labels = job["recipe"], job["labels"]
    head = HEAD if labels else chat_head(source)
    rank = recipe.get("lora_rank", 8 if head == "CausalLM" else 0)
    # Small updates vanish in bfloat16, so only frozen weights are held in it.
    arguments: Json = {} if rank and not labels else {"dtype": torch.float32}
    if labels:
        arguments |= {
            "id2label": dict(enumerate(labels)),
            "label2id": {label: i for i, label in enumerate(labels)},
            "problem_type": "single_label_classification",
            "ignore_mismatched_sizes": True,  # a head for other labels is replaced
        }
    seed = recipe.get("head_seed", recipe["seed"])
    torch.manual_seed(seed)
    net = load(source, head, trained=not labels, **arguments)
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
        r=rank,
        lora_alpha=recipe.get("lora_alpha", 2 * rank),
        lora_dropout=recipe["lora_dropout"],
        target_modules=recipe.get("lora_targets") or "all-linear",
    )
    with blaming(source):
        return net, peft.get_peft_model(net.model, config)


def save(net: Network, adapters: torch.nn.Module | None, folder: str) -> None:
    model = adapters.merge_and_unload() if adapters else net.model
    model.save_pretrained(folder)
    net.tokenizer.save_pretrained(folder)
