"""Makes Python functions into components of a claimgrid config. It needs Python 3.9 and nothing else.

    import claimgrid

    @claimgrid.method
    def first_words(item: claimgrid.Item, words: int = 12) -> str:
        return " ".join(item.text.split()[:words])

    claimgrid.serve()

Keep this file beside your script. The config's `params` are the function's keyword arguments. A script may have one
function of each role: `method`, `retriever`, `step` and `metric`. With `batch=N`, as in `@claimgrid.method(batch=32)`,
the function takes a list of up to N inputs and returns a list of answers.

An exception fails only the item that raised it, but an ImportError, MemoryError or OSError stops the run.
Whatever you print goes to standard error, so import this module before any library that prints.
"""

from __future__ import annotations

import atexit
import copy
import functools
import heapq
import inspect
import io
import json
import math
import os
import queue
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, BinaryIO, TypeVar, Union, overload

PROTOCOL = 1

_Json = dict[str, Any]


@dataclass
class Document:
    id: str
    text: str
    fields: dict[str, Any] = field(default_factory=dict)


class Documents:
    """Documents in order. Queries that search the same corpus get the same object, so it can key a cache."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._all = list(documents)
        self.ids = [document.id for document in self._all]
        self.texts = [document.text for document in self._all]

    def __iter__(self) -> Iterator[Document]:
        return iter(self._all)

    def __getitem__(self, place: int) -> Document:
        return self._all[place]

    def __len__(self) -> int:
        return len(self._all)


@dataclass
class Item:
    """What a method answers. Its fields are those that the config names, each a text or a list of texts."""

    id: str
    text: str
    evidence: list[Document] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)
    among: list[str] | None = None  # if the item has a pool of its own, the ids of that part of setup().corpus


@dataclass
class Query:
    """What a retriever answers, by ranking the documents: the corpus, an item's pool or a first stage's candidates."""

    text: str
    documents: Documents
    limit: int  # no more hits than this are used
    fields: dict[str, Any] = field(default_factory=dict)


@dataclass
class Gold:
    text: str = ""
    label: str = ""
    other_texts: list[str] = field(default_factory=list)  # further references
    relevance: dict[str, int] = field(default_factory=dict)  # by the id of a document
    evidence_groups: list[list[str]] = field(default_factory=list)  # of FEVER
    documents: list[_Json] = field(default_factory=list)  # of SciFact
    questions: list[_Json] = field(default_factory=list)  # of AVeriTeC


@dataclass
class Row(Item):
    """An item with its gold: a training row, or what a step keeps, changes or drops."""

    gold: Gold = field(default_factory=Gold)


@dataclass
class Drop:
    """A step's answer for a row that is to go. Dropped rows are counted by reason."""

    reason: str


# Scores by document id, or pairs of an id and a score, in any order. Higher is better.
Ranking = Union[Mapping[str, float], Iterable[tuple[str, float]]]


@dataclass
class Prediction:
    """A method's answer with several parts. An answer that is only a text or only a label can be a str."""

    text: str = ""
    label: str = ""
    ranking: Ranking | None = None  # without one, it is that of the retriever which found the evidence
    premises: list[_Json] = field(default_factory=list)  # {"text", "relation", "source"}
    documents: list[_Json] = field(default_factory=list)  # for SciFact: {"id", "label", "sentences"}
    questions: list[_Json] = field(default_factory=list)  # for AVeriTeC: {"question", "answer", "url"}
    probabilities: Mapping[str, float] | None = None  # by label, and they sum to 1; of two labels, one is enough


@dataclass
class Case(Row):
    """What a metric scores, from 0 to 1. The source is the text that the prediction should be faithful to."""

    prediction: Prediction = field(default_factory=Prediction)
    source: str = ""

    @property
    def ranked_ids(self) -> list[str]:
        """The ids of the prediction's ranking, best first."""
        return list(dict(self.prediction.ranking or ()))


class Setup:
    """What holds for all the items that this process is given."""

    def __init__(self, first_line: _Json) -> None:
        self.role: str = first_line["role"]
        self.task: str = first_line.get("task", "")
        self.language: str = first_line.get("language", "")
        self.labels: list[str] = first_line.get("labels") or []
        self.answers: list[str] = first_line.get("answers") or []  # the parts of a method's answer, the main one first
        self.params: _Json = first_line.get("params") or {}
        self._first_line = first_line

    @functools.cached_property
    def train(self) -> list[Row]:
        """The rows to learn from. Under cross-validation they lack the fold that is scored."""
        return [_row(record) for record in self._records("train")]

    @functools.cached_property
    def corpus(self) -> Documents:
        """All documents, even where a query is to rank only some of them."""
        return Documents(map(_document, self._records("corpus")))

    def _records(self, name: str) -> Iterator[_Json]:
        if not self._first_line.get(name):
            raise SystemExit(f"the script reads setup().{name}, but the config gives this {self.role} none")
        with open(self._first_line[name], encoding="utf-8", newline="\n") as file:
            yield from map(json.loads, file)


@functools.cache
def setup() -> Setup:
    """Returns the task, language, labels, params, training rows and corpus. It can be called before serve()."""
    requests, _ = _streams()
    line = requests.readline()
    if not line:
        raise SystemExit(0)
    first_line = json.loads(line)
    if first_line.get("protocol") != PROTOCOL:
        raise SystemExit(f"{__file__} is for another release: replace it with that of `claimgrid init --helper`")
    return Setup(first_line)


def serve() -> None:
    """Answers claimgrid's requests until there are no more. Call it at the end of the script."""
    atexit.unregister(_remind_to_serve)
    requests, replies = _streams()
    role = _ROLES[setup().role]
    if role.function is None:
        raise SystemExit(f"the config runs this script as a {role.name}, but no function has @claimgrid.{role.name}")
    function = functools.partial(role.function, **setup().params)
    _check_params(function)
    for lines in _batches(requests, role.batch) if role.batch else ([line] for line in requests):
        for reply in role.answer(function, [json.loads(line.decode()) for line in lines]):
            replies.write(reply)
        replies.flush()  # at once, so that a crash loses no answer


# The rest of this file speaks the protocol, apart from the four decorators at its end.

_Function = TypeVar("_Function", bound=Callable[..., Any])

# An error that is replied is cached. These may be gone tomorrow, so they end the script, and a rerun asks again.
_NOT_THE_ITEMS_FAULT = (ImportError, MemoryError, OSError)


class _Role:
    """A decorator that names the function of one role, and turns that role's requests into replies."""

    def __init__(self, name: str, read: Callable[[_Json], Any], write: Callable[[Any, _Json], _Json]) -> None:
        self.name, self._read, self._write = name, read, write
        self.function: Callable[..., Any] | None = None
        self.batch = 0  # the function takes one input, and not a list

    @overload
    def __call__(self, function: _Function, /) -> _Function: ...
    @overload
    def __call__(self, *, batch: int) -> Callable[[_Function], _Function]: ...
    def __call__(self, function: Any = None, *, batch: int = 0) -> Any:
        if function is None:
            return functools.partial(self, batch=batch)
        if self.function is not None:
            raise SystemExit(f"two functions have @claimgrid.{self.name}: keep one, and let it choose by a param")
        self.function, self.batch = function, batch
        return function

    def answer(self, function: Callable[..., Any], requests: list[_Json]) -> list[bytes]:
        try:
            inputs = [self._read(request) for request in requests]
            answers = list(function(inputs)) if self.batch else [function(inputs[0])]
            if len(answers) != len(requests):
                raise SystemExit(f"the {self.name} returned {len(answers)} answers for a batch of {len(requests)}")
            return [_line(request, self._write(answer, request)) for answer, request in zip(answers, requests)]
        except Exception as error:
            if len(requests) == 1 and isinstance(error, _NOT_THE_ITEMS_FAULT):
                raise
            if len(requests) == 1:
                traceback.print_exc()
                return [_line(requests[0], {"error": _describe(error)})]
        # One at a time, so that no item fails for the company that it was in.
        return [self.answer(function, [request])[0] for request in requests]


def _batches(requests: BinaryIO, most: int) -> Iterator[list[bytes]]:
    """Yields the requests that have come so far. To wait for a full batch would be to wait for good at the end."""
    # It is bounded, since claimgrid keeps in memory every item that the program has read and not answered.
    waiting: queue.Queue[bytes] = queue.Queue(most + 1024)

    def read() -> None:
        for line in requests:
            waiting.put(line)
        waiting.put(b"")

    threading.Thread(target=read, daemon=True).start()
    ended = False
    while not ended:
        lines = [waiting.get()]
        while len(lines) < most and not waiting.empty():
            lines.append(waiting.get())
        ended = lines[-1] == b""
        if ended:
            lines.pop()
        if lines:
            yield lines


@functools.cache
def _streams() -> tuple[BinaryIO, BinaryIO]:
    """Takes standard input and output for the protocol, where no print, C library or child process can reach them."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    return requests, replies


def _check_params(function: functools.partial[Any]) -> None:
    try:
        inspect.signature(function.func).bind(None, **function.keywords)
    except TypeError as error:
        name = getattr(function.func, "__name__", "the function")
        raise SystemExit(f"the config's params do not fit {name}(), which {error}") from None


def _describe(error: Exception) -> str:
    """Words an exception with the last line of the script that it went through. No path is in it, as it is stored."""
    text = f"{type(error).__name__}: {error}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    if not frames or frames[0].filename == json.encoder.__file__:  # the fault is in the answer, and not on a line
        return text
    frame = [frame for frame in frames if frame.filename == frames[0].filename][-1]
    return f"{text} ({os.path.basename(frame.filename)}, line {frame.lineno}, in {frame.name})"


def _plain(value: object) -> object:
    """Turns the numbers and arrays of NumPy, pandas and PyTorch into Python's."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"an answer can't hold a {type(value).__name__}")
    return value.tolist()


_encode = json.JSONEncoder(default=_plain, allow_nan=False, separators=(",", ":")).encode


def _line(request: _Json, reply: _Json) -> bytes:
    return _encode({"id": request["id"], **reply}).encode() + b"\n"


def _known(kind: type[Gold | Prediction], record: _Json) -> _Json:
    """Leaves out the keys that a dataclass lacks, which a later release may have added."""
    return {name: value for name, value in record.items() if name in kind.__dataclass_fields__}


class _Fields(dict[str, Any]):
    def __missing__(self, name: str) -> None:
        raise KeyError(f"{name} is not among the config's fields or document_fields")


def _fields(record: _Json) -> _Json:
    return _Fields(record.get("fields", {}))


def _document(record: _Json) -> Document:
    return Document(record["id"], record["text"], _fields(record))


def _item(record: _Json) -> Item:
    evidence = [_document(document) for document in record.get("evidence", ())]
    return Item(record["id"], record["text"], evidence, _fields(record), record.get("among"))


def _row(record: _Json) -> Row:
    return Row(**vars(_item(record)), gold=Gold(**_known(Gold, record.get("gold", {}))))


def _query(request: _Json) -> Query:
    documents = Documents(map(_document, request["documents"])) if "documents" in request else setup().corpus
    return Query(request["text"], documents, request["limit"], _fields(request))


def _case(request: _Json) -> Case:
    prediction = Prediction(**_known(Prediction, request["prediction"]))
    prediction.ranking = {hit["id"]: hit["score"] for hit in request["prediction"].get("ranking", ())}
    return Case(**vars(_row(request)), prediction=prediction, source=request["source"])


def _hits(ranking: Ranking, limit: int = sys.maxsize) -> list[_Json]:
    """Keeps the best hits by claimgrid's own order: score, then id, both descending."""
    scored = []
    for pair in ranking.items() if hasattr(ranking, "items") else ranking:
        if not isinstance(pair, (tuple, list)):
            raise TypeError(f"a ranking is a dict from id to score, or pairs of the two, and {pair!r} is no pair")
        document, score = str(pair[0].id if isinstance(pair[0], Document) else pair[0]), float(pair[1])
        if not math.isfinite(score):
            raise ValueError(f"document {document!r} has the score {score}")
        scored.append((score, document))
    return [{"id": document, "score": score} for score, document in heapq.nlargest(limit, scored)]


def _probabilities(given: Mapping[str, float]) -> object:
    """Sends what is no mapping of finite numbers as a text, so that claimgrid warns of it and keeps the label."""
    try:
        numbers = {str(label): float(p) for label, p in given.items()}
    except (AttributeError, TypeError, ValueError):
        return repr(given)
    return numbers if all(map(math.isfinite, numbers.values())) else repr(numbers)


def _method_reply(answer: object, _: _Json) -> _Json:
    if answer is None:
        raise TypeError("the method returned None")
    if isinstance(answer, (dict, list, tuple)):
        raise TypeError(f"a method returns a str or a claimgrid.Prediction, and not a {type(answer).__name__}")
    if not isinstance(answer, Prediction):
        return {"label": str(answer)} if setup().answers[0] == "label" else {"text": answer}
    reply = {**vars(answer), "label": str(answer.label)}
    if answer.ranking is not None:
        reply["ranking"] = _hits(answer.ranking)
    if answer.probabilities is not None:
        reply["probabilities"] = _probabilities(answer.probabilities)
    return reply


def _retriever_reply(ranking: Ranking | None, request: _Json) -> _Json:
    if ranking is None:
        raise TypeError("the retriever returned None")
    return {"ranking": _hits(ranking, request["limit"])}


def _step_reply(row: object, request: _Json) -> _Json:
    if isinstance(row, Drop):
        return {"drop": row.reason or True}
    if not isinstance(row, Row):
        raise TypeError(f"a step returns the row or a claimgrid.Drop, and not a {type(row).__name__}")
    before, after = asdict(_row(request)), asdict(row)
    changes = {name: after[name] for name in ("text", "evidence", "fields") if after[name] != before[name]}
    return {**changes, "gold": {name: part for name, part in after["gold"].items() if part != before["gold"][name]}}


def _remind_to_serve() -> None:
    if not hasattr(sys, "last_value"):  # or else an exception ended the script, and has been printed
        print("the script ended before it called claimgrid.serve()", file=sys.stderr)


method = _Role("method", _item, _method_reply)
retriever = _Role("retriever", _query, _retriever_reply)
step = _Role("step", lambda request: _row(copy.deepcopy(request)), _step_reply)
metric = _Role("metric", _case, lambda score, _: {"score": float(score)})

_ROLES = {role.name: role for role in (method, retriever, step, metric)}

# claimgrid sets this variable. The streams are then taken at once, since libraries may print while they are imported.
if os.environ.pop("CLAIMGRID_PROTOCOL", None):
    _streams()
    atexit.register(_remind_to_serve)
