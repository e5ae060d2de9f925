"""Embeds passages, and finds the nearest. Runs in the resident worker, which holds the model and the matrix."""

import json
import os
import time
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import StoreError
from ..runtime.installation import install_hint
from ..runtime.sqlite import file_identity, transaction
from ..text.markdown import LINK_TARGET
from ..text.wording import one_line
from .file import PAGE_SHIFT, opened
from .writer import keep_within

if TYPE_CHECKING:
    from fastembed import TextEmbedding

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_BATCH = 8  # a query waits for at most one batch
_NEAREST = 2000  # many, since the caller's filters may leave few
_MIN_SIMILARITY = 0.25
_RETRY_SECONDS = 300


class Index(NamedTuple):
    path: Path
    name: str
    model_folder: Path
    max_bytes: int

    @property
    def model(self) -> str:
        return DEFAULT_MODEL if self.name == "default" else self.name


@dataclass
class _Held:
    model: "TextEmbedding | None" = None
    failure: tuple[float, str] = (0, "")
    last_embedded: int = 0  # passage ids only grow, so everything up to here is done
    last_loaded: int = 0
    passages: list[int] = field(default_factory=list)
    matrix: Any = None


def embed_some(index: Index) -> bool:
    """Whether there may be more to do."""
    import numpy

    held = _held(index)
    with opened(index.path) as database:
        rows = database.execute(
            f"""SELECT passages.id, title, path, lead, text FROM passages
            JOIN pages ON pages.id = passages.id >> {PAGE_SHIFT}
            WHERE passages.id > ? AND NOT EXISTS (SELECT 1 FROM vectors WHERE passage = passages.id AND model = ?)
            ORDER BY passages.id LIMIT {_BATCH}""",
            (held.last_embedded, index.model),
        ).fetchall()
        if not rows:
            return False
        texts = [
            f"{' > '.join(dict.fromkeys([title, *json.loads(path)[-2:]]))}\n{LINK_TARGET.sub('', lead + text)}"
            for _, title, path, lead, text in rows
        ]
        embedded = [vector / (numpy.linalg.norm(vector) or 1) for vector in _model(index).passage_embed(texts)]
        with transaction(database):
            for (passage, *_), vector in zip(rows, embedded, strict=True):
                database.execute("DELETE FROM vectors WHERE passage = ?", (passage,))
                database.execute(
                    "INSERT INTO vectors SELECT NULL, id, ?, ? FROM passages WHERE id = ?",  # it may be gone by now
                    (index.model, vector.astype("<f2").tobytes(), passage),
                )
            keep_within(database, index.max_bytes)
    held.last_embedded = rows[-1][0]
    return True


def nearest(index: Index, query: str) -> tuple[list[int], int]:
    """Passages, best first, and how many passages have no vector yet."""
    import numpy

    held = _held(index)
    wanted = next(iter(_model(index).query_embed(query))).astype(numpy.float32)
    with opened(index.path) as database, transaction(database, "DEFERRED"):
        (total,) = database.execute("SELECT passages FROM total").fetchone()
        if len(held.passages) > 1.2 * total:  # many rows of the matrix are of pages that have gone
            held.last_loaded, held.passages, held.matrix = 0, [], None
        query = "SELECT id, passage, vector FROM vectors WHERE id > ? AND model = ? ORDER BY id"
        if rows := database.execute(query, (held.last_loaded, index.model)).fetchall():
            added = (
                numpy.frombuffer(b"".join(row[2] for row in rows), "<f2").reshape(len(rows), -1).astype(numpy.float32)
            )
            held.matrix = added if held.matrix is None else numpy.concatenate([held.matrix, added])
            held.passages += [row[1] for row in rows]
            held.last_loaded = rows[-1][0]
        (missing,) = database.execute(
            "SELECT count(*) FROM passages WHERE id > ? AND NOT EXISTS "
            "(SELECT 1 FROM vectors WHERE passage = passages.id AND model = ?)",
            (held.last_embedded, index.model),
        ).fetchone()
    if held.matrix is None:
        return [], missing
    similarity = held.matrix @ (wanted / (numpy.linalg.norm(wanted) or 1))
    best = numpy.argsort(-similarity)[:_NEAREST]
    return [held.passages[row] for row in best if similarity[row] >= _MIN_SIMILARITY], missing


def _held(index: Index) -> _Held:
    return _held_for(index, file_identity(index.path))


@cache
def _held_for(index: Index, identity: int | None) -> _Held:
    """A file that has replaced the library starts anew."""
    return _Held()


def _model(index: Index) -> "TextEmbedding":
    held = _held(index)
    if held.model is None:
        if time.monotonic() < held.failure[0]:
            raise StoreError(held.failure[1])
        try:
            held.model = _load(index)
        except ImportError:
            raise StoreError("EMBEDDING_MODEL needs the semantic extra.", install_hint("semantic")) from None
        except Exception as error:  # the hub client, the tokenizer and the runtime each have errors of their own
            message = (
                f"The embedding model {index.model} did not load: {one_line(str(error), 150).rstrip('.')}. "
                "Check EMBEDDING_MODEL, and that huggingface.co (or HF_ENDPOINT) can be reached."
            )
            held.failure = (time.monotonic() + _RETRY_SECONDS, message)
            raise StoreError(message) from None
    return held.model


def _load(index: Index) -> "TextEmbedding":
    """A model that fastembed knows; else a repository or a folder with `onnx/model.onnx`, pooled by the mean."""
    if os.environ.get("HF_ENDPOINT"):  # a mirror has no Xet storage, and the hub's client would go around it
        os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    name = index.model
    if name.lower() not in (known["model"].lower() for known in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), dim=0)
    folder = Path(name).expanduser()
    local = str(folder) if folder.is_absolute() else None
    return TextEmbedding(name, cache_dir=str(index.model_folder), threads=1, specific_model_path=local)
