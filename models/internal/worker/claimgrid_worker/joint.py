"""Trains a retriever with the chat model that reads what it finds, after Atlas (Izacard et al., 2023)."""

from pathlib import Path

import torch
from torch.nn.functional import cross_entropy, kl_div, normalize

from . import embed
from .batches import Row
from .lessons import IGNORED, Companion, Lesson
from .loading import Network
from .protocol import Json, Request, Source

SLOT = "\ufffc"  # where a prompt takes its passages
FOLDER = "retriever"  # within the chat model's


class JointLesson(Lesson):
    """Each example has candidates, of which the model reads those that the retriever ranks first at that step."""

    def __init__(self, net: Network, request: Request) -> None:
        self.joint: Json = request.job["joint"]
        given = request.job["retriever"]
        # It stays without dropout, so that it ranks as it will in a search.
        self.retriever = embed.load_to_train(Source(**given["source"])).eval()
        self.own_limit = self.retriever.max_seq_length
        self.retriever.max_seq_length = embed.limit_of(self.retriever, given["window"])
        super().__init__(net, request)
        self.companion = Companion(self.retriever, self.joint["rate"])

    def encode(self, examples: list[Json]) -> list[Row]:
        return super().encode([filled(e, e["search"]["candidates"][: self.joint["k"]]) for e in examples])

    def targets(self, rows: list[Row]) -> int:
        return len(rows)

    def predict(self, rows: list[Row]) -> tuple[torch.Tensor, torch.Tensor]:
        examples = map(self.example, rows)
        return super().predict([self.reading(e, self.best(self.scores(e["search"]))) for e in examples])

    def loss(self, rows: list[Row]) -> torch.Tensor:
        return sum(self.losses(self.example(row)) for row in rows)

    def losses(self, example: Json) -> torch.Tensor:
        search, joint = example["search"], self.joint
        with torch.set_grad_enabled(any(joint[name] for name in ("generator", "article", "attack"))):
            scores = self.scores(search)
        best, chances = self.best(scores), scores.softmax(0)

        def expected(trait: str) -> torch.Tensor:
            return chances @ chances.new_tensor([candidate[trait] for candidate in search["candidates"]])

        loss = cross_entropy(*super().predict([self.reading(example, best)]))
        if joint["generator"]:
            taught = self.likelihoods(example, best).softmax(0)
            loss = loss + joint["generator"] * kl_div(scores[best].log_softmax(0), taught, reduction="sum")
        if joint["article"] and search["has_article"]:
            loss = loss + joint["article"] * (1 - expected("similarity"))
        if joint["attack"]:
            gap = (search["attackability"] - expected("attackability")) / joint["cauchy_scale"]
            loss = loss + joint["attack"] * gap.square().log1p()
        return loss

    def scores(self, search: Json) -> torch.Tensor:
        """Returns the cosine of each candidate with the query, over the temperature."""
        texts = [search["query"], *(self.joint["document_prefix"] + c["text"] for c in search["candidates"])]
        vectors = normalize(embed.forward(self.retriever, texts)).to(self.net.model.device)
        return vectors[1:] @ vectors[0] / self.joint["temperature"]

    def best(self, scores: torch.Tensor) -> list[int]:
        return list(scores.argsort(descending=True, stable=True)[: self.joint["k"]].tolist())

    def reading(self, example: Json, chosen: list[int]) -> Row:
        return self.encode_chat(filled(example, [example["search"]["candidates"][i] for i in chosen]))[0]

    def likelihoods(self, example: Json, chosen: list[int]) -> torch.Tensor:
        """Returns the log-probability of the reply given each of the chosen candidates alone."""
        rows, was_training = [self.reading(example, [i]) for i in chosen], self.net.model.training
        self.net.model.eval()
        with torch.no_grad():
            losses = cross_entropy(*super().predict(rows), reduction="none")
        self.net.model.train(was_training)
        counts = [sum(label != IGNORED for label in row["labels"]) for row in rows]
        return -torch.stack([part.sum() for part in losses.split(counts)])

    def save(self, folder: str, weights: torch.nn.Module) -> None:
        super().save(folder, weights)
        self.retriever.max_seq_length = self.own_limit
        self.retriever.save(str(Path(folder, FOLDER)), create_model_card=False)


def filled(example: Json, candidates: list[Json]) -> Json:
    """Returns the example's chat with passages in its prompt, one a line."""
    passages = "\n".join(" ".join(candidate["text"].split()) for candidate in candidates)
    *prompt, reply = example["messages"]
    return {"messages": [*({**turn, "content": turn["content"].replace(SLOT, passages)} for turn in prompt), reply]}
