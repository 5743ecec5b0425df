"""A graph attention network beside a classifier. It knows nodes and relations by their names, so none is new to it."""

from pathlib import Path
from typing import TypedDict

import torch
from safetensors.torch import load_file, save_file
from torch.nn import Embedding, LayerNorm, Linear, ModuleDict, ModuleList
from torch.nn.functional import gelu, leaky_relu

from .loading import Network

WEIGHTS = Path("graph", "model.safetensors")  # within the classifier's folder
WIDTH, HEADS, LAYERS = 128, 4, 2
NAME_TOKENS = 16
FORWARD, BACKWARD, LOOP = range(3)


class Node(TypedDict):
    name: str
    first: bool  # the pair's first text mentions it
    second: bool


class Edge(TypedDict):
    head: int
    relation: str
    tail: int


class Graph(TypedDict, total=False):
    nodes: list[Node]
    edges: list[Edge]


class Branch:
    """Adds its logits to the classifier's, which makes one linear layer over both embeddings."""

    def __init__(self, net: Network) -> None:
        self.net, self.words = net, net.model.get_input_embeddings()
        size = self.words.embedding_dim
        self.layers = ModuleDict(
            {
                "scale": LayerNorm(size),
                "node": Linear(size, WIDTH),
                "mention": Embedding(4, WIDTH),
                "relation": Linear(size, WIDTH),
                "direction": Embedding(3, WIDTH),
                "attention": ModuleList(attention_layer() for _ in range(LAYERS)),
                "labels": Linear(2 * WIDTH, net.model.config.num_labels, bias=False),
            }
        ).to(net.model.device)
        self.layers.labels.weight.data.zero_()  # so that training starts from the encoder's own answer

    def load(self, folder: str) -> None:
        self.layers.load_state_dict(load_file(Path(folder, WEIGHTS)))

    def save(self, folder: str) -> None:
        Path(folder, WEIGHTS).parent.mkdir(exist_ok=True)
        save_file(self.layers.state_dict(), Path(folder, WEIGHTS))

    def logits(self, graphs: list[Graph]) -> torch.Tensor:
        return self.layers.labels(torch.stack([self.embed(graph) for graph in graphs]))

    def embed(self, graph: Graph) -> torch.Tensor:
        """Returns the mean state of the nodes that the first text mentions, and then that of the second's."""
        nodes, edges, layers = graph.get("nodes", []), graph.get("edges", []), self.layers
        if not nodes:
            return self.tensor([0] * 2 * WIDTH).float()
        mentions = self.tensor([node["first"] + 2 * node["second"] for node in nodes])
        states = layers.node(self.read([node["name"] for node in nodes])) + layers.mention(mentions)

        # Each edge is followed both ways, and each node attends to itself too.
        heads, tails, loops = [e["head"] for e in edges], [e["tail"] for e in edges], list(range(len(nodes)))
        senders, receivers = self.tensor(heads + tails + loops), self.tensor(tails + heads + loops)
        links = layers.direction(self.tensor([FORWARD] * len(edges) + [BACKWARD] * len(edges) + [LOOP] * len(nodes)))
        if edges:
            relations = layers.relation(self.read([edge["relation"] for edge in edges]))
            links = links + torch.cat([relations, relations, torch.zeros_like(states)])
        for layer in layers.attention:
            states = attend(layer, states, senders, receivers, links)

        mentioned = torch.stack([mentions % 2, mentions // 2]).float()
        return (mentioned @ states / mentioned.sum(1, keepdim=True).clamp(min=1)).flatten()

    def read(self, names: list[str]) -> torch.Tensor:
        """Returns the mean of the encoder's embeddings of each name's tokens, which only the texts train."""
        tokens = self.net.tokenizer(
            names, add_special_tokens=False, truncation=True, max_length=NAME_TOKENS, padding="max_length"
        )
        mask = self.tensor(tokens["attention_mask"]).unsqueeze(-1)
        with torch.no_grad():
            means = (self.words(self.tensor(tokens["input_ids"])).float() * mask).sum(1) / mask.sum(1).clamp(min=1)
        return self.layers.scale(means)

    def tensor(self, values: list[int]) -> torch.Tensor:
        return torch.tensor(values, device=self.net.model.device)


def has_branch(folder: str) -> bool:
    return Path(folder).is_absolute() and Path(folder, WEIGHTS).exists()


def attention_layer() -> ModuleDict:
    parts = {name: Linear(WIDTH, WIDTH) for name in ("sender", "receiver", "link")}
    return ModuleDict(parts | {"score": Linear(WIDTH, HEADS, bias=False), "norm": LayerNorm(WIDTH)})


def attend(
    layer: ModuleDict, states: torch.Tensor, senders: torch.Tensor, receivers: torch.Tensor, links: torch.Tensor
) -> torch.Tensor:
    """One layer of attention in the manner of GATv2 (Brody, Alon and Yahav, 2022), with the edge in each message."""
    messages = layer.sender(states)[senders] + layer.link(links)
    scores = layer.score(leaky_relu(messages + layer.receiver(states)[receivers], 0.2))
    blank = scores.new_zeros(len(states), HEADS)
    highest = blank.scatter_reduce(0, receivers[:, None].expand_as(scores), scores.detach(), "amax", include_self=False)
    shares = (scores - highest[receivers]).exp()
    shares = shares / blank.index_add(0, receivers, shares)[receivers]
    weighted = (messages.unflatten(1, (HEADS, -1)) * shares.unsqueeze(-1)).flatten(1)
    return layer.norm(states + gelu(torch.zeros_like(states).index_add(0, receivers, weighted)))
