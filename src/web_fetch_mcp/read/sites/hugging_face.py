"""Hugging Face: the card of a model, a data set or a space, and their files."""

from typing import TYPE_CHECKING

from ...convert.formats import decode
from ...document import Document, Source
from ...text.markdown import fenced, leading_front_matter
from ...web.urls import Url
from .files import file_of, read_file
from .plan import Plan, UnexpectedReply, address, segments
from .writing import Part, as_shown, document_of, with_parts

if TYPE_CHECKING:
    from .api import Api

_TOKEN_ADVICE = "A token for huggingface.co in SITE_HEADERS opens gated and private repositories."
# The site's own pages, which look like a user's.
_NOT_OWNERS = (
    "api blog buckets changelog chat collections docs enterprise inference join kernels learn models oauth "
    "organizations papers posts pricing settings tasks"
)


def plan(url: Url, root: str) -> Plan | None:
    parts = segments(url, root)
    length = 3 if parts[:1] in (["datasets"], ["spaces"]) else 2
    if len(parts) < length or parts[0] in _NOT_OWNERS.split():
        return None
    name = "/".join(parts[:length])
    match parts[length:]:
        case [] if parts[1] not in ("models", "datasets", "spaces", "collections", "papers", "activity"):
            return Plan(lambda api: _read_card(api, name), token_advice=_TOKEN_ADVICE, is_guess=True)
        case ["blob", _, _, *_]:
            # The ref stays as it was typed, since `refs%2Fpr%2F1` must not be decoded.
            ref = url.path.partition("/blob/")[2].partition("/")[0]
            path = "/".join(parts[length + 2 + ref.upper().count("%2F") :])
            return Plan(lambda api: _read_file(api, name, ref, path), "lines of the file", _TOKEN_ADVICE)
    return None


async def _download(api: "Api", name: str, ref: str, path: str) -> Source:
    repository = address("https://huggingface.co", name)
    source = (await api.get(address(f"{repository}/resolve/{ref}", path), redirects_to="hf.co")).source
    if source.kind == "html" and not path.endswith((".html", ".htm")):
        raise UnexpectedReply("The file's raw address gave a web page.")
    return file_of(f"{repository}/blob/{ref}", path, source.body, source.cut_at)


async def _read_file(api: "Api", name: str, ref: str, path: str) -> Document | Source:
    return await read_file(api, await _download(api, name, ref, path))


async def _read_card(api: "Api", name: str) -> Document:
    card = await _download(api, name, "main", "README.md")
    if card.cut_at:
        raise UnexpectedReply("The card is larger than MAX_RESPONSE_SIZE.")
    return await api.pool.run(_write_card, name, card)


def _write_card(name: str, card: Source) -> Document:
    """The metadata comes last, as it may list hundreds of languages or results."""
    text = decode(card)
    metadata = leading_front_matter(text)
    files = f"Its files: {address('https://huggingface.co', name, 'tree/main')}"
    document = document_of(name, f"{files}\n\n{as_shown(text.removeprefix(metadata), card.url).strip()}")
    fields = metadata.strip().removeprefix("---").removesuffix("---").strip()
    return with_parts(document, [Part("Metadata", fenced(fields, "yaml"))] if fields else [])
