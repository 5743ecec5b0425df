"""Generation, by causal and seq2seq models."""

import secrets
from collections import defaultdict

import torch
import transformers

from .batches import by_length, pad, token_budget
from .choices import choose, replies_of
from .grammar import Grammar, may_hold, writes_json
from .loading import Network, kept, load
from .prompts import chat_head, end_tokens, prompt_tokens, shorten
from .protocol import Answer, Json, Options, Source, too_long


def chat(source: Source, options: Options, chats: list[Json]) -> list[Answer]:
    net = kept(source, "chat", lambda: load_plain(source))
    window, shared = net.limit(options), not net.model.config.is_encoder_decoder
    answers: dict[int, Answer] = {}
    groups: dict[int, dict[int, list[int]]] = defaultdict(dict)  # prompts, by the cap on their replies
    shortened = set()
    for i, request in enumerate(chats):
        prompt, cap = prompt_tokens(net, request["messages"], options.think), request["max_tokens"]
        limit = window - 1 if shared else window
        choosing = request if "choices" in request else bare_choice(net, request)
        choices = replies_of(net, choosing) if choosing else []
        if choosing:
            cap = max(map(len, choices))
            limit = window - cap if shared else window
        if options.truncate:
            limit = window - min(cap, window // 2) if shared else window
        if len(prompt) > limit and not options.truncate:
            answers[i] = too_long(len(prompt), limit)
            continue
        if len(prompt) > limit:
            prompt = shorten(prompt, limit)
            shortened.add(i)
        if choosing:
            answers[i] = choose(net, prompt, choosing, choices, scored=choosing is request)
            continue
        groups[min(cap, window - len(prompt) if shared else window)][i] = prompt
    for cap, prompts in groups.items():
        for batch in by_length({i: len(prompt) for i, prompt in prompts.items()}, 4 * token_budget(net.model)):
            replies = generate(net, [prompts[i] for i in batch], [chats[i] for i in batch], cap)
            answers.update(zip(batch, replies, strict=True))
    for i in shortened:
        answers[i]["finish"] = "shortened-cut-off" if answers[i]["finish"] else "shortened"
    return [answers[i] for i in range(len(chats))]


def bare_choice(net: Network, request: Json) -> Json | None:
    """Makes a choice of a chat whose schema has one field of few values, if the model can't write JSON."""
    fields = list(request.get("schema", {}).get("properties", {}).values())
    if len(fields) != 1 or "enum" not in fields[0] or writes_json(net):
        return None
    return {**request, "choices": [{"value": str(value)} for value in fields[0]["enum"]]}


def load_plain(source: Source) -> Network:
    """Loads a model without its own decoding settings, so that only the config's apply."""
    net = load(source, chat_head(source))
    own = net.model.generation_config
    net.model.generation_config = transformers.GenerationConfig(
        eos_token_id=end_tokens(net),
        pad_token_id=net.tokenizer.pad_token_id,
        bos_token_id=own.bos_token_id,
        decoder_start_token_id=own.decoder_start_token_id,
        forced_bos_token_id=own.forced_bos_token_id,
    )
    return net


class Row:
    """One chat's decoding. It has its own random numbers, so the rest of the batch has no say."""

    def __init__(self, net: Network, prompt: list[int], request: Json) -> None:
        self.tokenizer, self.ends = net.tokenizer, end_tokens(net)
        self.temperature: float = request["temperature"]
        self.top_p: float = request.get("top_p", 1.0)
        self.stops: list[str] = [stop for stop in request.get("stop", []) if stop]
        self.random = torch.Generator().manual_seed(request.get("seed", secrets.randbits(63)))
        self.grammar = Grammar(net, request["schema"]) if "schema" in request and may_hold(net, prompt) else None
        self.tokens: list[int] = []
        self.done = False

    def sample(self, logits: torch.Tensor) -> int:
        chances = (logits.cpu().double() / self.temperature).softmax(0)
        if self.top_p < 1:
            ranked, order = chances.sort(descending=True)
            chances[order[1:][ranked.cumsum(0)[:-1] >= self.top_p]] = 0
        return int(torch.multinomial(chances, 1, generator=self.random))

    def add(self, token: int) -> bool:
        if not self.done:
            self.tokens.append(token)
            whole = self.grammar is not None and self.grammar.add(token)
            self.done = whole or token in self.ends or any(stop in self.text() for stop in self.stops)
        return self.done

    def text(self) -> str:
        tokens = [token for token in self.tokens if token not in self.ends]
        return str(self.tokenizer.decode(tokens, skip_special_tokens=True))

    def answer(self, prompt: list[int]) -> Answer:
        text = self.text()
        return {
            "text": text[: min((text.index(stop) for stop in self.stops if stop in text), default=len(text))],
            "finish": "" if self.done else "cut-off",
            "input_tokens": len(prompt),
            "output_tokens": len(self.tokens),
        }


def generate(net: Network, prompts: list[list[int]], requests: list[Json], cap: int) -> list[Answer]:
    rows = [Row(net, prompt, request) for prompt, request in zip(prompts, requests, strict=True)]

    def steer(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        for i, row in enumerate(rows):
            if row.grammar and not row.done:
                row.grammar.rule_out(scores[i])
            if row.temperature > 0 and not row.done:
                scores[i, row.sample(scores[i])] = torch.inf
        return scores

    def finished(tokens: torch.Tensor, *_: object, **__: object) -> torch.Tensor:
        done = [row.add(token) for row, token in zip(rows, tokens[:, -1].tolist(), strict=True)]
        return torch.tensor(done, device=tokens.device)

    inputs = [{"input_ids": prompt, "attention_mask": [1] * len(prompt)} for prompt in prompts]
    net.model.generate(
        **pad(net, inputs, left=not net.model.config.is_encoder_decoder),
        max_new_tokens=cap,
        logits_processor=transformers.LogitsProcessorList([steer]),
        stopping_criteria=transformers.StoppingCriteriaList([finished]),
    )
    return [row.answer(prompt) for row, prompt in zip(rows, prompts, strict=True)]
