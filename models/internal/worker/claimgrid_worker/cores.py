"""Gives each core a batch of its own, which is faster than sharing every operation among them."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch
import transformers

T = TypeVar("T")
U = TypeVar("U")

# Architectures whose forward pass changes nothing in the model. Others keep caches there, or switch their attention.
REENTRANT = {"albert", "bert", "camembert", "deberta-v2", "distilbert", "electra", "mpnet", "roberta", "xlm-roberta"}

CORES: int = torch.get_num_threads()
torch.set_num_threads(CORES)  # its first call changes how MKL shares work, so that must not depend on earlier jobs


def use_one_thread() -> None:
    torch.get_num_threads()  # or the thread's first operation would undo the setting
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)


_threads = ThreadPoolExecutor(CORES, initializer=use_one_thread)


def is_reentrant(model: torch.nn.Module) -> bool:
    """Says whether several threads may run a model at once, on the CPU."""
    if not all(weights.is_cpu for weights in model.parameters()):
        return False
    return all(is_reentrant_part(part) for part in model.modules())


def is_reentrant_part(part: torch.nn.Module) -> bool:
    if isinstance(part, transformers.PreTrainedModel) and part.config.model_type not in REENTRANT:
        return False
    library = type(part).__module__.partition(".")[0]
    return library in ("torch", "transformers", "sentence_transformers", __package__)


def map_batches(model: torch.nn.Module, run: Callable[[T], U], batches: Iterable[T], count: int) -> Iterator[U]:
    """Yields run's result for each of count batches. The calling thread makes each while the earlier ones run."""
    if count >= CORES and torch.backends.openmp.is_available() and is_reentrant(model):
        return _threads.map(run, batches)
    return map(run, batches)
