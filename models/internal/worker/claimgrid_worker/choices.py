"""Scores whole replies, so that a chat can choose among them."""

import json
from os.path import commonprefix

import torch

from .batches import pad
from .grammar import writes_json
from .loading import Network
from .prompts import reply_tokens
from .protocol import Answer, Json, Message


def choose(net: Network, prompt: list[int], request: Json, replies: list[list[int]], *, scored: bool) -> Answer:
    """Answers with the likeliest of replies_of(request) and, if scored, with the log-probability of each."""
    scores = log_probabilities(net, prompt, replies)
    best = scores.index(max(scores))
    text = texts_of(net, request)[best]
    return {
        "text": json.dumps({"text": text, "choices": scores}) if scored else text,
        "finish": "",
        "input_tokens": len(prompt),
        "output_tokens": len(replies[best]),
    }


def texts_of(net: Network, request: Json) -> list[str]:
    """Returns each choice as JSON, or bare for a model that can't write that."""
    form = "reply" if writes_json(net) else "value"
    return [choice[form] for choice in request["choices"]]


def replies_of(net: Network, request: Json) -> list[list[int]]:
    """Returns the tokens of each choice, as a model is trained to write it."""
    turns = [Message(role="assistant", content=text) for text in texts_of(net, request)]
    return [reply_tokens(net, [*request["messages"], turn]) for turn in turns]


def log_probabilities(net: Network, prompt: list[int], replies: list[list[int]]) -> list[float]:
    """Reads the prompt once for all the replies. A causal model's scores leave out the start that they share."""
    model, device = net.model, net.model.device
    if model.config.is_encoder_decoder:
        labels = pad(net, [{"labels": reply} for reply in replies])["labels"]
        encoded = model.get_encoder()(input_ids=torch.tensor([prompt], device=device)).last_hidden_state
        logits = model(encoder_outputs=(encoded.expand(len(replies), -1, -1),), labels=labels).logits
    else:
        shared = len(commonprefix([reply[:-1] for reply in replies]))
        read, rests = prompt + replies[0][:shared], [reply[shared:] for reply in replies]
        past = model(
            input_ids=torch.tensor([read[:-1]], device=device), use_cache=True, logits_to_keep=1
        ).past_key_values
        past.reorder_cache(torch.zeros(len(replies), dtype=torch.long, device=device))
        rows = pad(net, [{"input_ids": [read[-1], *rest[:-1]], "labels": rest} for rest in rests])
        labels, logits = rows["labels"], model(input_ids=rows["input_ids"], past_key_values=past).logits
    losses = torch.nn.functional.cross_entropy(
        logits.float().transpose(1, 2), labels.to(logits.device), reduction="none"
    )
    return list((-losses.sum(1)).tolist())
