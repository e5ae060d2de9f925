"""Fits the models that recognise a discussion, and the authors and bodies of its posts."""

from bisect import bisect_left
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch

from training.corpus import Record, squeezed
from training.examples import SET_WEIGHTS, prepare
from training.fit import Example, common_words, entropy_of, packed
from training.labels import label_blocks
from training.posts import find_stretches, label_bodies
from web_fetch_mcp.convert.html.content.features import describe
from web_fetch_mcp.convert.html.content.regions import Floats
from web_fetch_mcp.convert.html.posts.features import as_rows, own_features
from web_fetch_mcp.convert.html.posts.layout import Layout
from web_fetch_mcp.convert.html.posts.model import forward, page_words, with_context, word_scale

MIN_SITES = 8  # that must use a word
WORD_PENALTY = 3e-5
WIDTH = 32
STEPS = 1000
BATCH = 1024
DROPOUT = 0.15  # of single features
NAME_DROPOUT = 0.3  # of all the names of a text, as other software has other names
PENALTY = 2e-4
FALSE_NAMES = 0.03
AUTHOR_WEIGHT = 3  # authors are few among the texts

Weights = dict[str, np.ndarray]


class Thread(NamedTuple):
    layout: Layout
    names: tuple[str, ...]
    rows: Floats
    labels: Floats  # a column for the author and one for the body; -1 where it is not known
    weight: float


def make_thread(page: Record) -> Thread:
    dom, blocks = prepare(page)
    layout = Layout(blocks, describe(dom, blocks).headline)
    columns = own_features(dom, layout)
    body = label_bodies(blocks, label_blocks(blocks.texts, page), page["posts"])[layout.block_of]
    author = _label_authors(layout, page["posts"], body)
    is_signed_block = np.bincount(layout.block_of, author)[layout.block_of] > 0  # a comment with its byline inline
    body[is_signed_block & ((author > 0) | columns["date"] | (layout.sizes < 4) | (columns["number"] > 0))] = 0
    return Thread(layout, tuple(columns), as_rows(columns), np.stack([author, body], axis=1), SET_WEIGHTS[page["set"]])


def _label_authors(layout: Layout, posts: list[Record], body: Floats) -> Floats:
    """A text that is the name of the author of the post nearest to it."""
    stretches = zip(find_stretches(layout.texts, posts), posts, strict=True)
    found = sorted(
        (place, squeezed(post["author"]) or post["author"]) for place, post in stretches if place is not None
    )
    places, names = [place for place, _ in found], [name for _, name in found]
    texts = [squeezed(text) or text for text in layout.texts]
    labels = np.zeros(len(texts), np.float32)
    for place, text in enumerate(texts):
        following = bisect_left(places, place)
        beside = [number for number in (following, following - 1) if 0 <= number < len(found)]
        is_named = [text == names[n] or (len(text) < 60 and names[n] in text and names[n] not in texts) for n in beside]
        if any(is_named):
            nearness = [layout.nearness(place, places[number]) for number in beside]
            is_quoted = body[place] > 0 and layout.holders[place].closest("blockquote, [class*=quot], [class*=mention]")
            labels[place] = any(named and near == max(nearness) for named, near in zip(is_named, nearness, strict=True))
            labels[place] *= not is_quoted
        elif text in names and not body[place]:
            labels[place] = -1  # it may be the author of a post that has no label
    # A slot in which few texts are such a name holds mentions. One in which most are also names the other authors.
    share = (np.bincount(layout.slots, labels > 0) / np.bincount(layout.slots))[layout.slots]
    is_alone = np.bincount(layout.slots)[layout.slots] < 3
    labels[(labels > 0) & (share < 0.3)] = -1
    labels[
        (labels > 0)
        & (body > 0)
        & [text.startswith("@") or before == "@" for before, text in pairwise(["", *layout.texts])]
    ] = 0
    labels[(share > 0.6) & ~is_alone & (labels < 1)] = -1
    return labels


def fit_posts(examples: list[Example], threads: list[Thread]) -> Weights:
    """Returns what `PostModel` loads."""
    torch.set_num_threads(1)
    torch.manual_seed(0)
    weights = _fit_round("first", threads, [thread.rows for thread in threads])
    weights |= _fit_round("second", threads, [with_context(weights, thread.layout, thread.rows) for thread in threads])
    halved = {name: weight.astype(np.float16) for name, weight in weights.items()}
    return halved | _fit_kind(examples) | {"feature_names": packed(threads[0].names)}


def _fit_round(round_: str, threads: list[Thread], rows: list[Floats]) -> Weights:
    features, labels = torch.from_numpy(np.vstack(rows)), torch.from_numpy(np.vstack([t.labels for t in threads]))
    chances = np.concatenate([np.full(len(t.rows), t.weight / (len(t.rows) + 100)) for t in threads])
    batches = np.random.default_rng(0).choice(len(chances), (STEPS, BATCH), p=chances / chances.sum())
    count = features.shape[1]
    shapes = {
        "hidden": (count, WIDTH),
        "hidden_bias": (WIDTH,),
        "output": (WIDTH, 2),
        "direct": (count, 2),
        "direct_bias": (2,),
    }
    weights = {f"{round_}_{name}": (torch.randn(shape) * 0.1).requires_grad_() for name, shape in shapes.items()}
    optimiser = torch.optim.Adam(weights.values(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.03, total_steps=STEPS)
    is_name = torch.zeros(count, dtype=torch.bool)
    is_name[: len(threads[0].names)] = torch.tensor([" name: " in name for name in threads[0].names])
    masks = (torch.rand(BATCH, count) >= DROPOUT) / (1 - DROPOUT) * ~(is_name & (torch.rand(BATCH, 1) < NAME_DROPOUT))
    # Names mislead, too: `text-sm`, `content` and `sidebar` turn up anywhere.
    noise = is_name * (torch.rand(BATCH, count) < FALSE_NAMES)
    for batch in torch.from_numpy(batches):
        truth = labels[batch]
        losses = entropy_of(forward(weights, round_, (features[batch] * masks).maximum(noise)), truth.clamp(min=0)) * (
            truth >= 0
        )
        loss = AUTHOR_WEIGHT * losses[:, 0].mean() + losses[:, 1].mean()
        loss += PENALTY * sum(weight.square().sum() for weight in weights.values())
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return {name: weight.detach().numpy() for name, weight in weights.items()}


def _fit_kind(examples: list[Example]) -> Weights:
    """The logistic regression of `PostModel.discussion_chance`."""
    pages = [example.variants[0][0] for example in examples]
    words = list(map(page_words, pages))
    lists = {
        kind: common_words(examples, lambda page, kind=kind: page_words(page)[kind], MIN_SITES) for kind in words[0]
    }
    columns = {pair: n for n, pair in enumerate((kind, word) for kind, own in lists.items() for word in own)}
    present = np.zeros((len(pages), len(columns)), np.float32)
    for row, own in zip(present, words, strict=True):
        row[[columns[kind, word] for kind in own for word in own[kind] if (kind, word) in columns]] = word_scale(own)
    measures = np.array([page.measures[0] for page in pages])
    centre, scale = measures.mean(axis=0), 0.1 / (measures.std(axis=0) + 0.1)
    rows = torch.from_numpy(np.hstack([present, (measures - centre) * scale]))
    truth = torch.tensor([float(example.is_discussion) for example in examples])
    weight, bias = torch.zeros(rows.shape[1], requires_grad=True), torch.zeros(1, requires_grad=True)
    optimiser = torch.optim.LBFGS([weight, bias], max_iter=25, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        value = entropy_of(rows @ weight + bias, truth).mean() + WORD_PENALTY * weight.square().sum()
        value.backward()
        return value

    optimiser.step(loss)
    of_names, of_texts, of_measures = np.split(weight.detach().numpy(), [len(lists["name"]), len(columns)])
    return {
        "name_words": packed(lists["name"]),
        "text_words": packed(lists["text"]),
        "name_weights": of_names.astype(np.float16),
        "text_weights": of_texts.astype(np.float16),
        "measure_weights": of_measures * scale,
        "page_bias": bias.detach().numpy() - (of_measures * scale) @ centre,
    }
