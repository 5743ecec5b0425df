"""Fine-tuning. Each step's batch, rate and dropout follow from the seed and its number, so a resumed run is exact."""

import math
import os
import random
import time
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import torch

from .batches import Row
from .classify import HEAD
from .joint import JointLesson
from .lessons import GraphLesson, Lesson, finite
from .loading import load, unload
from .prompts import chat_head
from .protocol import Json, Request
from .rankers import RANKERS
from .students import enrol

POOL = 50  # batches that are sorted by length together
REPORT_SECONDS = 10


def evaluate(request: Request) -> Json:
    if request.job["ranker"]:
        return RANKERS[request.job["ranker"]](request).evaluate()
    head = HEAD if request.job["labels"] else chat_head(request.source)
    return Lesson(load(request.source, head), request).evaluate()


def lesson_of(request: Request) -> tuple[Lesson, torch.nn.Module | None]:
    """Returns a job's lesson, and the PEFT wrapper if its model has adapters."""
    if request.job["ranker"]:
        return RANKERS[request.job["ranker"]](request), None
    net, adapters = enrol(request.source, request.job)
    kind = JointLesson if request.job["joint"] else GraphLesson if request.job["graph_rate"] else Lesson
    return kind(net, request), adapters


def train(request: Request) -> Json:
    unload(keep=0)
    lesson, adapters = lesson_of(request)
    if lesson.truncated:
        request.progress(f"{lesson.truncated} examples are cut to {lesson.limit} tokens")
    if request.job["recipe"].get("gradient_checkpointing"):
        lesson.recompute_activations()
    training = Training(lesson, request)
    training.run()
    kept = training.restore_best()
    weights = lesson.net.model
    if adapters and request.source.quantize:  # merged into quantised weights, they would be rounded away
        weights = adapters
    elif adapters:
        adapters.merge_and_unload()  # changes the lesson's model in place
    lesson.save(request.job["out"], weights)
    return {
        "dev_loss": kept.get("loss", 0),
        "steps": training.steps,
        "kept_step": kept["step"],
        "truncated": lesson.truncated,
        "evaluations": training.evaluations,
    }


def batches(rows: list[Row], size: int, seed: int) -> Iterator[list[Row]]:
    """Yields epoch after epoch of batches, in random order, each of rows of like length."""
    for epoch in count():
        chance = random.Random(f"{seed} {epoch}")
        shuffled, epoch_batches = chance.sample(rows, len(rows)), []
        for start in range(0, len(rows), POOL * size):
            pool = sorted(shuffled[start : start + POOL * size], key=lambda row: len(row["input_ids"]))
            epoch_batches += [pool[i : i + size] for i in range(0, len(pool), size)]
        yield from chance.sample(epoch_batches, len(epoch_batches))


def trainable(module: torch.nn.Module, prefix: str) -> Json:
    return {name: weight for name, weight in module.named_parameters(prefix) if weight.requires_grad}


class Training:
    def __init__(self, lesson: Lesson, request: Request) -> None:
        self.lesson, self.request, self.model = lesson, request, lesson.net.model
        self.recipe: Json = request.job["recipe"]
        self.per_epoch = math.ceil(len(lesson.train) / self.recipe["batch_size"])
        self.steps: int = min(self.per_epoch * self.recipe["epochs"], self.recipe.get("max_steps", math.inf))
        self.parts = [trainable(self.model, "")]
        peaks = [self.recipe.get("learning_rate", lesson.usual_rate())]
        if lesson.companion:
            self.parts.append(trainable(lesson.companion.module, "companion"))
            peaks.append(lesson.companion.rate)
        self.weights = {name: weight for part in self.parts for name, weight in part.items()}
        groups = [
            {"params": [w for w in part.values() if (w.ndim > 1) == matrix], "weight_decay": decay, "peak": peak}
            for part, peak in zip(self.parts, peaks, strict=True)
            for matrix, decay in ((True, self.recipe["weight_decay"]), (False, 0.0))
        ]
        self.optimizer = torch.optim.AdamW(groups, fused=True)
        self.checkpoint = Path(request.job["work"], f"checkpoint-{request.job['digest'][:16]}.pt")
        self.step = 0
        self.evaluations: list[Json] = []
        self.best: Json = {}  # the weights at the best evaluation

    def run(self) -> None:
        self.resume()
        saved = reported = began = time.monotonic()
        first, losses = self.step, []
        order = batches(self.lesson.train, self.recipe["batch_size"], self.recipe["seed"])
        for batch in islice(order, self.step, self.steps):
            self.request.check()
            losses.append(self.update(batch))
            if self.step == first + 1 or time.monotonic() - reported >= REPORT_SECONDS:
                reported = time.monotonic()
                left = (reported - began) / (self.step - first) * (self.steps - self.step)
                self.report(f"training loss {sum(losses) / len(losses):.4f}, about {math.ceil(left / 60)} min left")
                losses = []
            if self.lesson.dev and self.evaluation_is_due():
                self.evaluate()
            if self.step < self.steps and time.monotonic() - saved >= self.recipe["checkpoint_seconds"]:
                self.store()
                saved = time.monotonic()

    def update(self, batch: list[Row]) -> float:
        """Takes one step, and returns its mean loss."""
        self.model.train()
        torch.manual_seed(self.recipe["seed"] * 1_000_003 + self.step)
        for group in self.optimizer.param_groups:
            group["lr"] = self.rate(group["peak"])
        targets = self.lesson.targets(batch)
        size, total = self.recipe.get("micro_batch", len(batch)), 0.0
        for start in range(0, len(batch), size):
            loss = self.lesson.loss(batch[start : start + size]) / targets
            loss.backward()
            total += float(loss.detach())
        for part in self.parts:
            torch.nn.utils.clip_grad_norm_(part.values(), 1.0, foreach=self.model.device.type != "mps")
        self.optimizer.step()
        self.optimizer.zero_grad()
        self.step += 1
        return finite(total)

    def rate(self, peak: float) -> float:
        warmup: int = math.ceil(self.recipe["warmup"] * self.steps)
        if self.step < warmup:
            return peak * (self.step + 1) / warmup
        return peak * (self.steps - self.step) / (self.steps - warmup) if self.recipe["schedule"] == "linear" else peak

    def evaluation_is_due(self) -> bool:
        before, now = ((step * self.recipe["evaluations"]) // self.per_epoch for step in (self.step - 1, self.step))
        return self.step == self.steps or (now > before and self.recipe["best_by"] != "last")

    def evaluate(self) -> None:
        scores = self.lesson.evaluate() | {"step": self.step}
        self.evaluations.append(scores)
        if self.kept() is scores:
            last = self.step == self.steps
            self.best = {} if last else {name: w.detach().to("cpu", copy=True) for name, w in self.weights.items()}
        criterion = self.recipe["best_by"]
        figure = "" if criterion in ("loss", "last") else f", {criterion} {scores['score']:.4f}"
        self.report(f"dev loss {scores['loss']:.4f}{figure}")

    def kept(self) -> Json:
        """Returns the best evaluation. Of equal scores, the lower loss wins."""
        return max(self.evaluations, key=lambda e: (e["score"], -e["loss"]), default={"step": self.step})

    def restore_best(self) -> Json:
        self.assign(self.best)
        return self.kept()

    def assign(self, weights: Json) -> None:
        for name, value in weights.items():
            self.weights[name].data.copy_(value)

    def store(self) -> None:
        state = {
            "step": self.step,
            "weights": self.weights,
            "optimizer": self.optimizer.state_dict(),
            "evaluations": self.evaluations,
            "best": self.best,
        }
        self.checkpoint.parent.mkdir(parents=True, exist_ok=True)
        with self.checkpoint.with_suffix(".partial").open("wb") as file:
            torch.save(state, file)
            file.flush()
            os.fsync(file.fileno())
        self.checkpoint.with_suffix(".partial").replace(self.checkpoint)

    def resume(self) -> None:
        if not self.checkpoint.exists():
            return
        try:
            state = torch.load(self.checkpoint, map_location="cpu", weights_only=True)
        except Exception:  # a damaged file raises many kinds
            self.request.progress(f"starting afresh, as {self.checkpoint} cannot be read")
            return
        self.assign(state["weights"])
        self.optimizer.load_state_dict(state["optimizer"])
        self.step, self.evaluations, self.best = state["step"], state["evaluations"], state["best"]
        self.report("resumed")

    def report(self, news: str) -> None:
        self.request.progress(f"step {self.step} of {self.steps}: {news}")
