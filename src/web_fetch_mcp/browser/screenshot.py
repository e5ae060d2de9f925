"""One screenful of a page that has come to rest."""

import base64
import math
from typing import NamedTuple

from playwright.async_api import CDPSession, JSHandle, Page

from ..document import Section
from ..errors import BadInput
from ..retrieval.sections import by_fragment, by_name
from ..text.markdown import closed
from ..text.wording import counted, one_line
from .scripts import script

NO_CHINESE_FONT = (
    "No font for Chinese is installed, so it shows as boxes. On Debian and Ubuntu, install fonts-noto-cjk."
)
_MAX_IMAGE_WAIT_SECONDS = 4
# With no font, every character is drawn as the same box.
_DRAWS_CHINESE = """() => new Set([..."水泵"].map((character) => {
    const context = new OffscreenCanvas(24, 24).getContext("2d");
    context.font = "20px sans-serif";
    context.fillText(character, 0, 20);
    return String(context.getImageData(0, 0, 24, 24).data);
})).size > 1"""


class Place(NamedTuple):
    """Which screen: `offset` screens below the section, the fragment or the top."""

    section: str | None
    fragment: str
    offset: int


class Screenshot(NamedTuple):
    jpeg: bytes
    screens: int  # from the first of this place to the page's end
    notes: tuple[str, ...]


async def take_screenshot(page: Page, session: CDPSession, place: Place, seconds: float) -> Screenshot:
    screens = await page.evaluate_handle(script("screens"))
    step, reach = await screens.evaluate("screens => [screens.step, screens.reach]")
    notes = []
    if (start := await _top_of(screens, place, step)) is None:
        notes.append(f"The page has no section #{one_line(place.fragment, 60)}, so the screens count from its top.")
    count = 1 + max(0, math.ceil((reach - (start or 0) - 2) / step))
    if place.offset >= count:
        raise BadInput(f"offset {place.offset} is past the end: there is {counted(count, 'screen')} in all.")
    arguments = [(start or 0) + place.offset * step, 1000 * min(seconds, _MAX_IMAGE_WAIT_SECONDS)]
    if not await screens.evaluate("(screens, options) => screens.show(...options)", arguments):
        notes.append("Some images or fonts had not loaded yet.")
    if await screens.evaluate("screens => screens.hasChinese()") and not await draws_chinese(page):
        notes.append(NO_CHINESE_FONT)
    image = await session.send("Page.captureScreenshot", {"format": "jpeg", "quality": 85})
    return Screenshot(base64.b64decode(image["data"]), count, tuple(notes))


async def draws_chinese(page: Page) -> bool:
    return bool(await page.evaluate(_DRAWS_CHINESE))


async def _top_of(screens: JSHandle, place: Place, step: int) -> int | None:
    """In pixels. None if the fragment leads nowhere."""
    if not place.section and place.fragment.lower() in ("", "top"):
        return 0
    anchor = place.section.removeprefix("#") if place.section else place.fragment
    is_anchor = not place.section or place.section.startswith("#")
    if is_anchor and (top := await screens.evaluate("(screens, name) => screens.anchor(name)", anchor)) is not None:
        return int(top)
    headings = await screens.evaluate("screens => screens.headings()")
    # A section's start is counted in screens, since an error lists the starts as offsets.
    sections = closed(
        (Section(h["title"], h["level"], h["top"] // step, 0, (h["id"],) if h["id"] else ()) for h in headings), 10**6
    )
    found = by_name(sections, place.section) if place.section else by_fragment(sections, place.fragment)
    return int(headings[sections.index(found)]["top"]) if found else None
