"""Whether something on the page can bring a hidden element into view: a tab, an accordion, a slide, a "read more"."""

import re
from functools import cached_property
from itertools import islice

from turbohtml import Element

from ..css.cascade import USER_STATE, Styles, matches, names_of, subject_names
from ..css.sheets import Applies, Rule
from ..css.values import pixels
from ..dom import Dom, neighbours, required_classes, split_selectors

MAX_NAMES = 300  # of hidden elements, for which the rules are searched
MAX_RULES_FOR_A_NAME = 50

_PANEL_NAME = re.compile(
    r"accordion|collaps|tab-?(?:pane|content|item)|\btabs?[-_]|faq|spoiler|expand|(?:read|show).?more|toggle|answer"
)
_SLIDE_NAME = re.compile(r"slide|carousel|gallery", re.I)
_CONTROLS = "button, [role=button], [role=tab], [onclick], [aria-expanded], a[href^='#'], a[href^=javascript], label"
# A script can make any of these a control.
_TITLES = (
    "h2, h3, h4, h5, h6, dt, [class*=question i], [class*=title i], [class*=head i], [class*=toggle i], [class*=tab]"
)
_COLLAPSED = "[aria-expanded=false]:not([aria-haspopup])"
_POINTERS = ("aria-controls", "data-target", "data-bs-target", "popovertarget", "href")
_POINTING = "[aria-controls], [data-target], [data-bs-target], [popovertarget], a[data-toggle], a[data-bs-toggle]"
_PROPERTIES = {"height": ("height", "max-height"), "position": ("position", "left"), "clip": ("clip", "clip-path")}
_SHOWING_HINT = re.compile(r"display|visib|opacity|height|transform|clip|left|position")
_HIDING_VALUES = ("none", "hidden", "collapse", "absolute")
_MAX_CONTROL_SIZE = 30  # elements; a larger neighbour is a part of the page, whatever buttons it has


class Panels:
    """Made while the scripts are still in the tree."""

    def __init__(self, dom: Dom, styles: Styles) -> None:
        self._dom, self._styles = dom, styles
        self._about: dict[str, list[tuple[str, Rule]]] = {}
        # A page with an external sheet counts too, since that sheet may do the revealing.
        self.has_scripts = not styles.is_complete or bool(dom.tree.select_one("script:not([type*=json])"))

    def can_open(self, element: Element, cause: str) -> bool:
        """`cause` is the CSS property that hides it, if one does."""
        role = element.attr("role")
        if role in ("dialog", "menu", "tooltip", "listbox") or element.tag == "dialog":
            return False
        if element.attr("id") in self._controlled_ids or (role == "tabpanel" and self._has_tabs):
            return True
        if (self.has_scripts and _is_slide(element)) or _follows_its_control(element):
            return True
        return self._is_panel_with_control(element) or (bool(cause) and self._is_shown_by_a_rule(element, cause))

    @cached_property
    def _controlled_ids(self) -> set[str]:
        controls = self._dom.select(_POINTING)
        return {word.lstrip("#") for e in controls for name in _POINTERS for word in (e.attr(name) or "").split()}

    @cached_property
    def _has_tabs(self) -> bool:
        return bool(self._dom.body.select_one("[role=tab], [role=tablist], [data-tab-label]"))

    def _is_panel_with_control(self, element: Element) -> bool:
        parent = element.parent if isinstance(element.parent, Element) else element
        is_named, is_in_named = _is_named_as_panel(element), _is_named_as_panel(parent)
        if not (is_named or (is_in_named and element.tag != "span")):
            return False
        # The control stands beside the panel, beside the first of a row of panels, or beside their wrapper.
        row = islice((node for node in element.previous_siblings if isinstance(node, Element)), 20)
        before = next(
            (node for node in row if not (is_named and _is_named_as_panel(node) and _same_kind(node, element))), None
        )
        nearby = [before or neighbours(parent)[0], neighbours(element)[1]]
        if any(_is_small_and_has(node, _CONTROLS) for node in nearby):
            return True
        is_in_a_row = is_named and any(node and _same_kind(node, element) for node in neighbours(element))
        return self.has_scripts and (is_in_a_row or _is_small_and_has(nearby[0], _TITLES))

    def _is_shown_by_a_rule(self, element: Element, cause: str) -> bool:
        """A rule for another window or state, which undoes the property that hides it."""
        style = self._styles.of(element)
        if cause == "height" and self.has_scripts and any(name.startswith("transition") for name in style):
            return True
        if cause in self._styles.declarations(element.attr("style") or "").values:
            return False  # no plain rule overrides the attribute
        for name in names_of(element) or [element.tag]:
            for selector, rule in self._rules_about(name):
                values = self._styles.declarations(rule.declarations).values
                undoes = any(_shows(values[key]) for key in _PROPERTIES.get(cause, (cause,)) if key in values)
                if undoes and self._can_match(element, selector, rule):
                    return True
        return False

    def _rules_about(self, name: str) -> list[tuple[str, Rule]]:
        """The selectors whose subject has that class, id or tag, in rules that may show something."""
        if name not in self._about and len(self._about) < MAX_NAMES:
            unescaped = name.partition(":")[0]  # the part that a selector spells as the name does
            self._about[name] = [
                (selector, rule)
                for rule in self._styles.rules
                if unescaped in rule.selectors and _SHOWING_HINT.search(rule.declarations)
                for selector in split_selectors(rule.selectors)
                if unescaped in selector and name in subject_names(selector)
            ][:MAX_RULES_FOR_A_NAME]
        return self._about.get(name, [])

    def _can_match(self, element: Element, selector: str, rule: Rule) -> bool:
        if "::" in selector or (":checked" in selector and not self._has_switches):
            return False
        if matches(element, USER_STATE.sub(":is(*)", selector)):
            return rule.applies == Applies.SOMETIMES or bool(USER_STATE.search(selector))
        # A script may add the one class or attribute that is missing.
        names = subject_names(selector)
        names_it = names[0].startswith((".", "#"))
        is_about_it = names_it or not required_classes(selector).isdisjoint(_classes_above(element))
        missing = set(names) - {*names_of(element), element.tag}
        return self.has_scripts and is_about_it and len(missing) <= 1

    @cached_property
    def _has_switches(self) -> bool:
        return bool(self._dom.body.select_one("input[type=checkbox], input[type=radio]"))


def _shows(value: str) -> bool:
    return value not in _HIDING_VALUES and pixels(value) != 0 and not value.startswith(("-", "scale(0", "rect("))


def _classes_above(element: Element) -> list[str]:
    holders = (holder for holder in islice(element.ancestors, 2) if isinstance(holder, Element))
    return [name for holder in holders for name in (holder.attr("class") or "").split()]


def _is_small_and_has(element: Element | None, selectors: str) -> bool:
    if element is None or next(islice(element.iter_elements(), _MAX_CONTROL_SIZE, None), None):
        return False
    return element.matches(selectors) or bool(element.select_one(selectors))


def _follows_its_control(element: Element) -> bool:
    """It, or the wrapper that it opens, comes just after a control that says that it is collapsed."""
    before = neighbours(element)[0]
    if before is None and isinstance(element.parent, Element):
        before = neighbours(element.parent)[0]
    return not element.closest("nav, header") and _is_small_and_has(before, _COLLAPSED)


def _kind(element: Element) -> str:
    return next(iter((element.attr("class") or "").split()), "")


def _same_kind(one: Element, other: Element) -> bool:
    return bool(_kind(other)) and one.has_class(_kind(other))


def _is_slide(element: Element) -> bool:
    """One of a row of elements of a kind, of which a script shows one at a time."""
    return bool(_SLIDE_NAME.search(_kind(element))) and any(n and _same_kind(n, element) for n in neighbours(element))


def _is_named_as_panel(element: Element) -> bool:
    names = f"{element.attr('class', '')} {element.attr('id', '')} {element.attr('data-testid', '')}"
    return bool(_PANEL_NAME.search(names.lower()))
