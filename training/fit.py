"""Fits the network's weights with torch."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from training.labels import Labels
from web_fetch_mcp.convert.html.content.features import SEPARATOR, Features
from web_fetch_mcp.convert.html.content.model import (
    END,
    NEIGHBOURS,
    STEPS,
    WORD_LISTS,
    Arrays,
    Bags,
    Graph,
    forward,
    to_graph,
    vocabulary,
)


class Example(NamedTuple):
    site: str
    weight: float
    is_discussion: bool
    variants: list[tuple[Features, Labels]]  # the page as it is comes first


@dataclass(frozen=True)
class Recipe:
    word_width: int = 12
    state_width: int = 56
    message_width: int = 12
    min_sites: int = 6  # that must use a word, or the model would learn sites by heart
    epochs: int = 28
    pages_per_batch: int = 8
    learning_rate: float = 4e-3
    weight_decay: float = 0.2
    name_penalty: float = 1e-3  # on the squares in a table of words; without it, rare words decide
    text_penalty: float = 2e-3
    dropout: float = 0.2
    word_dropout: float = 0.4
    f1_weight: float = 0.3
    seed: int = 0


class Tensors(Arrays):
    def __init__(self, dropout: float) -> None:
        self.dropout = dropout

    def take(self, table: Any, rows: Any) -> Any:
        return table.index_select(0, rows)

    def add_up(self, table: Any, bags: Bags) -> Any:
        owners = torch.repeat_interleave(torch.diff(bags.offsets, append=torch.tensor([len(bags.rows)])))
        return torch.zeros(len(bags.offsets), table.shape[1]).index_add(0, owners, self.take(table, bags.rows))

    def running_sum(self, rows: Any) -> Any:
        return functional.pad(rows.cumsum(0), (0, 0, 1, 0))

    def join(self, columns: list[Any]) -> Any:
        return torch.cat(columns, dim=1)

    def activate(self, values: Any) -> Any:
        # Each row takes one of a few masks, since drawing a number for every element is slow.
        masks = (torch.rand(256, values.shape[1]) >= self.dropout) / (1 - self.dropout)
        return values.relu() * masks.index_select(0, torch.randint(256, (len(values),)))


def fit(examples: list[Example], recipe: Recipe) -> dict[str, np.ndarray]:
    """Returns what `ContentModel` loads."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # unused weights decay to numbers so small that arithmetic on them is slow
    torch.manual_seed(recipe.seed)
    random = np.random.default_rng(recipe.seed)
    names = common_words(examples, lambda features: features.name_words + features.page_words, recipe.min_sites)
    texts = common_words(examples, lambda features: features.text_words, 2 * recipe.min_sites)
    rows = vocabulary(names), vocabulary(texts)
    graphs = [[to_graph(features, *rows) for features, _ in example.variants] for example in examples]
    weights = _initial_weights(recipe, graphs[0][0].measures.shape[1], len(names), len(texts))
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=recipe.weight_decay, fused=True)
    batches = max(len(examples) // recipe.pages_per_batch, 1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, recipe.learning_rate, total_steps=recipe.epochs * batches, pct_start=0.1, anneal_strategy="linear"
    )
    for _ in range(recipe.epochs):
        for batch in np.array_split(random.permutation(len(examples)), batches):
            picks = [(page, random.integers(len(graphs[page]))) for page in batch]
            graph = _merge([_forget_words(graphs[page][variant], recipe, random) for page, variant in picks])
            odds = forward(weights, graph, Tensors(recipe.dropout))
            pages = [examples[page].variants[variant] for page, variant in picks]
            losses = _losses(odds, pages, recipe)
            loss = (losses * torch.tensor([examples[page].weight for page in batch])).mean()
            loss += recipe.name_penalty * weights["name_table"].square().sum()
            loss += recipe.text_penalty * weights["text_table"].square().sum()
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
            optimiser.step()
            schedule.step()
    stored = {name: weight.detach().numpy().astype(np.float16) for name, weight in weights.items()}
    for key, words in zip(WORD_LISTS, (names, texts, examples[0].variants[0][0].measure_names), strict=True):
        stored[key] = packed(words)
    return stored


def packed(words: Iterable[str]) -> np.ndarray:
    return np.frombuffer(SEPARATOR.join(words).encode(), np.uint8)


def common_words(examples: list[Example], words_of: Callable[[Features], Iterable[str]], min_sites: int) -> list[str]:
    uses = {(word, example.site) for example in examples for word in words_of(example.variants[0][0])}
    sites = Counter(word for word, _ in uses)
    return sorted(word for word in sites if sites[word] >= min_sites and word != SEPARATOR)


def _initial_weights(recipe: Recipe, measures: int, names: int, texts: int) -> dict[str, torch.Tensor]:
    state, message = recipe.state_width, recipe.message_width
    shapes = {"input": (measures + 3 * recipe.word_width, state), "output": (state, 1)}
    for step in range(STEPS):
        shapes |= {f"send{step}": (state, message), f"receive{step}": (state + (NEIGHBOURS + 4) * message, state)}
    weights = {name: torch.randn(shape) * 0.7 / shape[0] ** 0.5 for name, shape in shapes.items()}
    weights |= {f"{name}_bias": torch.zeros(shape[1]) for name, shape in shapes.items()}
    for name, count in (("name_table", names), ("text_table", texts)):
        weights[name] = torch.randn(END + 1 + count, recipe.word_width) * 0.01
    return {name: weight.requires_grad_() for name, weight in weights.items()}


def _forget_words(graph: Graph, recipe: Recipe, random: np.random.Generator) -> Graph:
    """Drops some words throughout the page, as an unseen site or language would have other words."""

    def forget(bags: Bags) -> Bags:
        share = 0.9 if random.random() < 0.1 else 2 * recipe.word_dropout * random.random()
        is_kept = (random.random(bags.rows.max() + 1) >= share)[bags.rows] | (bags.rows == END)
        return Bags(bags.rows[is_kept], np.concatenate([[0], is_kept.cumsum()])[bags.offsets])

    return graph._replace(**{bags: forget(getattr(graph, bags)) for bags in ("name_words", "text_words", "page_words")})


def _joined(parts: Sequence[np.ndarray], lengths: list[int] | None = None) -> torch.Tensor:
    """With `lengths`, the parts are indices into arrays of those lengths, which are being joined too."""
    if lengths:
        parts = [part + shift for part, shift in zip(parts, np.cumsum([0, *lengths]), strict=False)]
    return torch.from_numpy(np.concatenate(parts))


def _merge(graphs: list[Graph]) -> Graph:
    """Several pages as one graph of tensors."""
    regions = [len(graph.measures) for graph in graphs]
    indexed = dict.fromkeys(("neighbours", "bounds", "by_closing", "closed_before"), regions) | {
        "names": [len(graph.name_words.offsets) for graph in graphs],
        "page": [1] * len(graphs),
        "first_block": [len(graph.text_words.offsets) for graph in graphs],
    }
    merged = []
    for name, parts in zip(Graph._fields, zip(*graphs, strict=True), strict=True):
        if isinstance(parts[0], Bags):
            rows, offsets = zip(*parts, strict=True)
            merged.append(Bags(_joined(rows, indexed.get(name)), _joined(offsets, [len(part) for part in rows])))
        else:
            merged.append(_joined(parts, indexed.get(name)))
    return Graph(*merged)


def entropy_of(odds: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    return functional.binary_cross_entropy_with_logits(odds, truth, reduction="none")


def _losses(odds: torch.Tensor, pages: list[tuple[Features, Labels]], recipe: Recipe) -> torch.Tensor:
    """For each page, the cross-entropy over its blocks, and what the F1 of its chances falls short of one."""
    features, labels = zip(*pages, strict=True)
    odds = odds.index_select(0, _joined([f.regions.of_block for f in features], [len(f.measures) for f in features]))
    right, given = _joined([label.right for label in labels]), _joined([label.given for label in labels])
    due = torch.tensor([float(label.due) for label in labels])
    page = torch.repeat_interleave(torch.tensor([len(label.given) for label in labels]))

    def by_page(values: torch.Tensor) -> torch.Tensor:
        return torch.zeros(len(pages)).index_add(0, page, values)

    share = right / given.clamp(min=1e-6)
    stake = given.sqrt()
    entropy = by_page(stake * entropy_of(odds, share))
    chances = odds.sigmoid()
    f1 = 2 * by_page(chances * right) / (by_page(chances * given) + due + 1e-3)
    return entropy / (by_page(stake) + 1e-3) + recipe.f1_weight * (1 - f1)
