// The page as HTML, the way it is drawn: shadow trees and same-origin frames in place, and styles worked out.
// What the styles hide gets the `hidden` attribute, so that the converter can still keep a tab that a click opens.
(limit) => {
  const VOID = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
  const UNDRAWN = /^(head|title|meta|link|script|math|annotation|annotation-xml|mjx-assistive-mml)$/;
  const SKIPPED = /^(style|template|noscript|base|xmp|plaintext|noembed|noframes|path|defs|symbol|rect|circle|line)$/;
  const INLINE = /^(span|a|b|strong|i|em|small|font|time|data|cite)$/;
  const MAX_DEPTH = 400; // deeper elements lose their tags, since parsers stop nesting at 512
  const escape = (text) => text.replace(/[&<"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  const parts = [];
  let size = 0;
  const emit = (text) => (parts.push(text), (size += text.length));

  const isHidden = (element, style) => {
    if (style.display === "none") return true;
    // An entrance animation starts from nothing, and the reader sees its end.
    const fadesIn = style.animationName !== "none" || (parseFloat(style.transitionDuration) > 0 && style.transform !== "none");
    if (style.opacity === "0" && !fadesIn && !element.hasAttribute("data-aos")) return true;
    if (/^rect\((\d)px,? \1px,? \1px,? \1px\)/.test(style.clip) || /inset\((50|100)%/.test(style.clipPath)) return true;
    if (style.display === "contents" || element === element.ownerDocument.body || !element.parentNode?.parentNode) return false;
    if (style.contentVisibility === "hidden" && element.hidden !== "until-found") return true;
    if (parseFloat(style.textIndent) < -900) return true;
    const clips = style.overflow !== "visible" && style.display !== "inline";
    if (!clips && style.position === "static" && style.transform === "none" && !style.margin.includes("-")) return false;
    if (!element.checkVisibility()) return false; // it has no box to measure, as in closed details
    const box = element.getBoundingClientRect();
    const isOffPage = box.right + scrollX < -500 || (style.position !== "static" && parseFloat(style.top) < -5000);
    return isOffPage || (clips && (box.width <= 1 || box.height <= 1)) || /^matrix\(0, 0, 0, 0/.test(style.transform);
  };

  // These are inherited, and a child may undo them, so they are judged for each piece of text.
  const showsText = (style) =>
    style.visibility === "visible" &&
    parseFloat(style.fontSize) >= 2 &&
    !(/^rgba\(.*, 0\)$/.test(style.color) && style.backgroundClip !== "text");

  // The styles that change what text means. The converter reads them from the `style` attribute.
  const meaning = (tag, style) =>
    [
      style.textDecorationLine.includes("line-through") && "text-decoration-line:line-through",
      INLINE.test(tag) && /^(super|sub)$/.test(style.verticalAlign) && `vertical-align:${style.verticalAlign}`,
      INLINE.test(tag) && /^(block|flex|grid|table-cell)$/.test(style.display) && "display:block",
      /^(p|div|span)$/.test(tag) && /^pre-(wrap|line)$/.test(style.whiteSpace) && "white-space:pre-line",
      tag === "ol" && `list-style-type:${style.listStyleType}`,
    ].filter(Boolean).join(";");

  const childrenOf = (element) => {
    if (element.shadowRoot) return element.shadowRoot.childNodes;
    const assigned = element.assignedNodes?.() ?? [];
    return assigned.length ? assigned : element.childNodes;
  };

  // Only the visible text, with no recursion.
  const writeText = (root) => {
    const styleOf = (element) => element.ownerDocument.defaultView.getComputedStyle(element);
    const isText = (node) => node.nodeType === node.TEXT_NODE;
    const isShown = (node) => (isText(node) ? showsText(styleOf(node.parentElement)) : !isHidden(node, styleOf(node)));
    const judge = (node) => (isShown(node) ? NodeFilter.FILTER_ACCEPT : NodeFilter.FILTER_REJECT);
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT, judge);
    for (let node = isShown(root) && root; node && size <= limit; node = walker.nextNode()) {
      emit(isText(node) ? escape(node.data.slice(0, limit)) : " ");
    }
  };

  const write = (element, isJudged, depth) => {
    let tag = element.localName;
    if (size > limit || SKIPPED.test(tag)) return;
    if (depth > MAX_DEPTH) return writeText(element);
    if (!/^[a-z][\w-]*$/.test(tag)) tag = "span"; // such as Word's <st1:City>
    if (tag === "script") {
      if (/json|math\/tex/.test(element.type) && element.text.length < limit / 8) {
        const code = element.text.replaceAll("</", "<\\/");
        emit(`<script type="${escape(element.type)}" id="${escape(element.id)}">${code}</script>`);
      }
      return;
    }
    isJudged &&= !UNDRAWN.test(tag);
    const style = isJudged && element.ownerDocument.defaultView.getComputedStyle(element);
    const hidden = style && (isHidden(element, style) || (style.visibility !== "visible" && element.role === "tabpanel"));
    // Another site's frame stays a frame, and becomes a link. It was refused, so its document is blank.
    const isForeign = () => /^http/.test(element.src) && new URL(element.src).origin !== location.origin;
    const isFrame = (tag === "iframe" && element.contentDocument && !isForeign()) || tag === "frame";
    if (isFrame || tag === "frameset") tag = "div";
    emit(`<${tag}${hidden ? " hidden" : ""}${element.checked === true ? " checked" : ""}`);
    const drawn = style && meaning(tag, style);
    if (drawn) emit(` style="${escape(element.getAttribute("style") ?? "")};${escape(drawn)}"`); // the first of two wins
    for (const { name, value } of element.attributes) {
      const isLink = name === "href" || name === "src";
      const resolved = isLink && element.ownerDocument !== document && typeof element[name] === "string" ? element[name] : value;
      if (name !== "hidden" && /^[\w:-]+$/.test(name) && value.length < 20000) emit(` ${name}="${escape(resolved)}"`);
    }
    emit(tag === "pre" ? ">\n" : ">"); // a parser drops the first line break of a <pre>
    if (tag === "head") emit(`<base href="${escape(document.baseURI)}">`);
    if (VOID.test(tag)) return;
    const children = isFrame ? (element.contentDocument?.body?.childNodes ?? []) : childrenOf(element);
    const hasText = !style || showsText(style) || (element.closest("[role=tabpanel]") && style.visibility !== "visible");
    for (const child of children) {
      if (child.nodeType === child.ELEMENT_NODE) write(child, isJudged, depth + 1);
      else if (child.nodeType === child.TEXT_NODE) emit(hasText ? escape(child.data.slice(0, limit)) : " ");
    }
    emit(`</${tag}>`);
  };

  if (document.documentElement) write(document.documentElement, true, 0); // `document.open()` leaves none
  return `<!doctype html>${parts.join("")}`.slice(0, limit + 1).toWellFormed();
};
