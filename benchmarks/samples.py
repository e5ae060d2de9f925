"""Inputs of every format, in any size, made of words that nothing was tuned to."""

import json
import random
from collections.abc import Callable

from tests.support import documents, pdfs
from tests.support.site import article

_SYLLABLES = [start + end for start in "bdfgklmnprstvz" for end in ("a", "en", "ir", "o", "um")]


def sentence(draw: random.Random, length: int = 14) -> str:
    """Word frequencies fall off as a real language's do."""
    ranks = (int(300_000 ** draw.random()) for _ in range(length))
    words = ("".join(_SYLLABLES[rank // 70**place % 70] for place in range(3) if rank >= 70**place) for rank in ranks)
    return " ".join(words).capitalize() + "."


def sections(count: int, seed: int = 0) -> list[tuple[str, str]]:
    """Headings, each with about 1 KB of text."""
    draw = random.Random(seed)
    return [
        (f"Part {number} {sentence(draw, 2)[:-1]}", " ".join(sentence(draw) for _ in range(13)))
        for number in range(count)
    ]


def html(count: int) -> str:
    extras = "<pre>pump start</pre><table><tr><th>Key<th>Value<tr><td>low<td><a href='/{}'>20</a></table>"
    parts = (
        f"<h2>{heading}</h2><p>{text}</p>{extras.format(at)}" for at, (heading, text) in enumerate(sections(count))
    )
    return article("Manual", "".join(parts))


def thread(count: int) -> str:
    posts = (
        f"<div class=post><a class=author href=/u/{at}>user{at}</a> <time>2026-01-02</time><div><p>{text}</div>"
        "<button class=reply>Reply</button> <button class=quote>Quote</button></div>"
        for at, (_, text) in enumerate(sections(count))
    )
    return article("Thread", f"<div class='forum thread replies'>{''.join(posts)}</div>")


def markdown(count: int, seed: int = 0) -> str:
    return "".join(f"## {heading}\n\n{text}\n\n" for heading, text in sections(count, seed))


def feed(count: int) -> str:
    items = (
        f"<item><title>{title}</title><description>&lt;p>{text}</description></item>" for title, text in sections(count)
    )
    return f'<rss version="2.0"><channel><title>News</title>{"".join(items)}</channel></rss>'


FORMATS: dict[str, Callable[[int], str | bytes]] = {
    "html": html,
    "md": markdown,
    "json": lambda count: json.dumps(dict(sections(count))),
    "yaml": lambda count: "".join(f"{title}:\n  text: {text}\n" for title, text in sections(count)),
    "thread.html": thread,
    "rss": feed,
    "pdf": lambda count: pdfs.pdf([(heading, *text.split(". ")) for heading, text in sections(count)]),
    "docx": lambda count: documents.word(sections(count)),
    "xlsx": lambda count: documents.workbook([text.split()[:8] for _, text in sections(count)] * 10),
    "pptx": lambda count: documents.slides(sections(count)),
    "epub": lambda count: documents.epub(sections(count)),
}
