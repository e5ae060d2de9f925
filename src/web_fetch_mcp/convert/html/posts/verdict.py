"""Whether the posts are what the page is for. An article has comments too, and a listing has authors."""

import re
from dataclasses import dataclass

from turbohtml import Element

from ....text.discussion import Post
from ..content.regions import Floats
from ..content.selection import Scored
from ..dom import Dom
from .cues import PROFILE_ADDRESS
from .dates import has_date
from .layout import Layout, names_of
from .owners import Found

# Chances that the page is a discussion, by its words.
POSSIBLE = 0.025
PLAUSIBLE = 0.1
LIKELY = 0.5
CERTAIN = 0.8

MIN_BLOCKS, SMALL_PAGE = 4, 30
MIN_CONTENT_SHARE = 0.33  # that the posts must hold, of what the content model would keep
MAX_OPENING_SIZE = 2500  # bytes; a longer text in markup of its own is an article
MANY_POSTS = 25
OUTWEIGHS = 15  # times as much text in the replies as in the opening
MAX_BYLINE_LENGTH = 200  # characters
MIN_LISTING_ITEMS = 5
MIN_HEADLINE_SIZE = 20  # bytes

_DISCUSSION_NAME = re.compile(r"issue|question|thread|topic|ticket|\bbug|discussion|submission|forum|answer")
_POST_NAME = re.compile(r"comment|repl[yi]|message|mail")
_ARTICLE_NAME = re.compile(r"(?<=\s)(?:article|blog|story|news|entry|hentry|single)")
_ARTICLE_TYPE = re.compile(r"Article|BlogPosting|Recipe|Product")
_BLOG_MARKUP = "#respond, #commentform, .hentry, .entry-content, [itemprop=articleBody]"
_NO_OTHER_PAGE = re.compile(rf"#|msg=?\d|[?&]p=\d|/post-?\d|{PROFILE_ADDRESS.pattern}")


def is_worth_a_search(dom: Dom, scored: Scored, chance: float) -> bool:
    """The search takes about as long as all else."""
    names, texts = scored.features.name_words, scored.blocks.texts
    is_tracker = "comment" in names and any(word in names for word in ("issue", "ticket", "bug"))
    if chance >= POSSIBLE or is_tracker:
        return True
    if not MIN_BLOCKS <= len(texts) <= SMALL_PAGE:
        return False
    # A small page has too few words to judge by. Posts would have dates, or be named as posts.
    dated = sum(has_date(text[:MAX_BYLINE_LENGTH]) for text in texts) + len(dom.select("time"))
    return dated > 1 or bool(_POST_NAME.search(" ".join(names)))


@dataclass(frozen=True, slots=True)
class Evidence:
    dom: Dom
    scored: Scored
    layout: Layout
    found: list[Found]
    posts: list[Post]
    chance: float

    def is_discussion(self) -> bool:
        signed = [post for post in self.posts if post.author]
        if not signed or len(signed) < len(self.posts) / 2 or self._is_listing() or self._holds_little():
            return False
        if self.chance >= CERTAIN:
            return True
        is_monologue = len({post.author for post in signed}) < 2 and len(signed) == len(self.posts)
        if is_monologue and self.chance < LIKELY:
            return False
        return self._is_a_row_of_posts() if self.found[0].body.slot else self._opens_a_discussion()

    def _is_a_row_of_posts(self) -> bool:
        """The first post is like the others. A changelog, and the reviews under a product, are rows too."""
        names = self._names_over_first_post()
        if self.chance > 2 * PLAUSIBLE or _DISCUSSION_NAME.search(names):
            return self.chance > PLAUSIBLE or self._is_dated()
        first = self.found[0].body.start
        has_text_above = (self._content()[:first] * (self.layout.sizes[:first] > 60)).sum() > 50
        if _POST_NAME.search(names) and not has_text_above:
            return True
        return self._is_dated() and self.chance > PLAUSIBLE

    def _opens_a_discussion(self) -> bool:
        """The first post has markup of its own, as a question has, and as an article has."""
        chance, is_dated = self.chance, self._is_dated()
        first, *rest = (int(self.layout.sizes[post.body.start : post.body.end].sum()) for post in self.found)
        is_credible = chance > PLAUSIBLE or (is_dated and chance > PLAUSIBLE / 2)
        if is_credible and len(self.posts) >= MANY_POSTS and sum(rest) > OUTWEIGHS * first:
            return True  # as on a news board, where the story is only the start
        is_named = bool(_DISCUSSION_NAME.search(self._names_over_first_post()))
        if chance >= LIKELY and is_named:
            return True
        if self._is_marked_as_an_article(is_named):
            return False
        if chance >= LIKELY or (is_named and (is_dated or chance > PLAUSIBLE)):
            return True
        return is_dated and first < MAX_OPENING_SIZE and sum(rest) > (0.6 if chance > PLAUSIBLE else OUTWEIGHS) * first

    def _is_dated(self) -> bool:
        return sum(bool(post.date) for post in self.posts) > 0.7 * len(self.posts)

    def _content(self) -> Floats:
        sizes: Floats = self.scored.chances[self.layout.block_of] * self.layout.sizes
        return sizes

    def _holds_little(self) -> bool:
        content = self._content()
        inside = sum(content[post.body.start : post.body.end].sum() for post in self.found)
        return bool(inside < MIN_CONTENT_SHARE * content.sum())

    def _names_over_first_post(self, levels: int = 12) -> str:
        holders = self.layout.above(self.layout.holders[self.found[0].body.start], levels)
        return "\n".join(f"<{names_of(holder)}" for holder in holders if holder != self.layout.root)

    def _is_marked_as_an_article(self, is_named_otherwise: bool) -> bool:
        is_declared = any(_ARTICLE_TYPE.search(str(item.get("@type"))) for item in self.dom.json_ld)
        if self.chance < LIKELY and (is_declared or self.dom.select(_BLOG_MARKUP)):
            return True
        article = self.layout.holders[self.found[0].body.start].closest("article")
        has_headline = article is not None and article.select_one("h1")
        is_named = self.chance < 2.5 * PLAUSIBLE and _ARTICLE_NAME.search(self._names_over_first_post(4))
        return not is_named_otherwise and bool(has_headline or is_named)

    def _is_listing(self) -> bool:
        """Nearly every item has a headline that leads to a page of its own."""
        headlines = [self._headline_link(post) for post in self.found]
        targets = {link.attr("href") for link in headlines if link}
        are_headings = all(link.closest("h2, h3, h4") for link in headlines if link)
        is_long_enough = len(headlines) >= (3 if are_headings else MIN_LISTING_ITEMS)
        return is_long_enough and len(targets) > 0.7 * len(headlines)

    def _headline_link(self, post: Found) -> Element | None:
        layout = self.layout
        for place in (*post.around, post.body.start):
            link = layout.holders[place].closest("a[href]") if place != post.author else None
            if link and not _NO_OTHER_PAGE.search(link.attr("href") or "") and not has_date(layout.texts[place][:80]):
                is_heading = link.closest("h2, h3") and layout.sizes[place] > 4
                if is_heading or layout.sizes[place] > MIN_HEADLINE_SIZE:
                    return link
        return None
