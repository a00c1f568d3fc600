// Where a box can come into view: what clips it, and how far a person can scroll.

/**
 * A part of the plane, in the viewport's coordinates. `by` is the element that limits it, and
 * `outer` the area that it was cut from.
 * @typedef {{ left: number, right: number, top: number, bottom: number }} Edges
 * @typedef {Edges & { by?: Element, outer?: ClipArea }} ClipArea
 */

// A pane's wrapper may be this much larger, to hold the scrollbars that a script draws.
const SCROLLBAR_ROOM = 24;

/** @type {ClipArea} */
const EVERYWHERE = { left: -Infinity, right: Infinity, top: -Infinity, bottom: Infinity };

/** @param {ClipArea} area @param {Edges} edges @param {Element} by @returns {ClipArea} */
function narrowArea(area, edges, by) {
  return {
    left: Math.max(area.left, edges.left), right: Math.min(area.right, edges.right),
    top: Math.max(area.top, edges.top), bottom: Math.min(area.bottom, edges.bottom), by, outer: area,
  };
}

/** Text for screen readers is kept in a box of one pixel. @param {Edges} area */
function isSlit(area) {
  return area.right - area.left <= 1 || area.bottom - area.top <= 1;
}

/** Whether more than a rounding error of the box lies in the area. @param {Edges} box @param {Edges} area */
function showsIn(box, area) {
  const across = Math.min(box.right, area.right) - Math.max(box.left, area.left);
  const down = Math.min(box.bottom, area.bottom) - Math.max(box.top, area.top);
  return !isSlit(area) && across >= Math.min(1, box.right - box.left) && down >= Math.min(1, box.bottom - box.top);
}

/** @returns {ClipArea} */
function windowArea() {
  return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
}

/** The element whose `overflow` is the window's. */
function overflowSource() {
  const root = document.documentElement;
  return getComputedStyle(root).overflow === 'visible' ? document.body ?? root : root;
}

/** @param {CSSStyleDeclaration} style */
function scrollsLeftwards(style) {
  return style.direction === 'rtl' || style.writingMode === 'vertical-rl';
}

/** The part of the page that scrolling can bring into the window. */
function pageArea() {
  const area = windowArea();
  const { overflowX, overflowY } = getComputedStyle(overflowSource());
  const locks = (/** @type {string} */ overflow) => overflow === 'hidden' || overflow === 'clip';
  // A dialog locks the page only until it is closed.
  const lent = locks(overflowY) && allElements().some((element) => native(element).matches('dialog, [role=dialog], [role=alertdialog]') && isVisible(element));
  if (!locks(overflowY) || lent) Object.assign(area, { top: -scrollY, bottom: Infinity });
  if (locks(overflowX)) return area;
  const page = document.scrollingElement ?? document.documentElement;
  const width = Math.max(page.scrollWidth, innerWidth);
  const left = (scrollsLeftwards(getComputedStyle(document.body ?? page)) ? innerWidth - width : 0) - scrollX;
  return { ...area, left, right: left + width };
}

/**
 * Smooth-scrolling libraries pin a clipping box over the window, make the page as tall as that
 * box's content, and move the content as the page scrolls.
 * @param {Element} pinned @param {DOMRect} box
 */
function followsPageScroll(pinned, box) {
  const height = document.scrollingElement?.scrollHeight ?? 0;
  const content = native(pinned).firstElementChild;
  return Boolean(content) && box.height >= innerHeight - 1 && height > innerHeight + 1 && Math.abs(boxOf(content).height - height) <= 2;
}

/** Whether a script takes the wheel over the pane, there or on a wrapper of about its size. @param {Element} pane @param {DOMRect} box */
function hasWheelHandler(pane, box) {
  for (let each = pane; each && each !== document.body; each = shownParentOf(each)) {
    const { width, height } = boxOf(each);
    if (Math.max(width - box.width, height - box.height) > SCROLLBAR_ROOM) return false;
    if (askHook(each, 'wheel')) return true;
  }
  return false;
}

/**
 * Scrollbar libraries hide a pane's overflow, and move its content themselves when the wheel turns.
 * Returns the edges of the pane that give way to that.
 * @param {Element} pane @param {DOMRect} box @returns {Partial<ClipArea> | null}
 */
function wheeledEdges(pane, box) {
  const own = native(pane);
  // Content that is moved by a transform leaves the scroll position at 0.
  const content = own.firstElementChild ? boxOf(own.firstElementChild) : box;
  const start = content.width && content.height ? content : box;
  const across = own.scrollWidth > own.clientWidth + 1 || start.left < box.left - 1;
  const down = own.scrollHeight > own.clientHeight + 1 || start.top < box.top - 1;
  if (!(across || down) || !hasWheelHandler(pane, box) || !isMovedByWheel(pane, { across })) return null;
  return {
    ...(across && { left: Math.min(box.left - own.scrollLeft, start.left), right: Infinity }),
    ...(down && { top: Math.min(box.top - own.scrollTop, start.top), bottom: Infinity }),
    outer: undefined,
  };
}

/** What `overflow` leaves of `area` for the element's content. @param {Element} element @param {CSSStyleDeclaration} style @param {ClipArea} area @returns {ClipArea} */
function overflowArea(element, style, area) {
  const contained = /paint|content|strict/.test(style.contain);
  if (style.overflow === 'visible' && !contained) return area;
  const hasPane = element instanceof SVGElement ? !element.ownerSVGElement : !/^(inline|contents|table-row.*)$/.test(style.display);
  if (!hasPane || element === document.documentElement || element === overflowSource()) return area;

  const own = native(element);
  const box = own.getBoundingClientRect();
  const clipsX = contained || style.overflowX !== 'visible';
  const clipsY = contained || style.overflowY !== 'visible';
  const pane = narrowArea(area, {
    left: clipsX ? box.left + own.clientLeft : -Infinity, right: clipsX ? box.right - parseFloat(style.borderRightWidth) : Infinity,
    top: clipsY ? box.top + own.clientTop : -Infinity, bottom: clipsY ? box.bottom - parseFloat(style.borderBottomWidth) : Infinity,
  }, element);
  if (isSlit(pane)) return pane;

  if (style.position === 'fixed' && followsPageScroll(element, box)) return { ...pane, top: -Infinity, bottom: Infinity, outer: undefined };

  // A pane scrolls to all that lies past its start. A reversed one starts at its far end.
  const reversed = /reverse/.test(style.flexDirection + style.flexWrap);
  if (/auto|scroll/.test(style.overflowX) && own.scrollWidth > own.clientWidth) {
    Object.assign(pane, { left: reversed || scrollsLeftwards(style) ? -Infinity : box.left - own.scrollLeft, right: Infinity, outer: undefined });
  }
  if (/auto|scroll/.test(style.overflowY) && own.scrollHeight > own.clientHeight) {
    Object.assign(pane, { top: reversed ? -Infinity : box.top - own.scrollTop, bottom: Infinity, outer: undefined });
  }
  const onlyClips = style.overflowY === 'hidden' && (style.overflowX === 'hidden' || own.scrollWidth <= own.clientWidth);
  return onlyClips ? Object.assign(pane, wheeledEdges(element, box)) : pane;
}

/** A computed length such as "4px", "50%" or "calc(50% - 4px)", in pixels. @param {string} length @param {number} whole */
function toPixels(length, whole) {
  const terms = [...length.replace(/([+-]) /g, '$1').matchAll(/([+-]?[\d.]+(?:e[+-]?\d+)?)(%|px)/g)];
  return terms.reduce((sum, [, number, unit]) => sum + Number(number) * (unit === '%' ? whole / 100 : 1), 0);
}

/** The bounds of a `clip-path`, from the box's corner. Null for a shape that is not worked out. @param {string} shape @param {DOMRect} box @returns {Edges | null} */
function shapeBounds(shape, { width, height }) {
  const [, kind, body] = /^(inset|polygon|circle|ellipse)\((.*)\)$/.exec(shape) ?? [];
  if (!kind || /(min|max|clamp)\(/.test(body)) return null;
  const lengths = body.split(/round |at /)[0].match(/calc\([^)]*\)|[\d.e+-]+(px|%)/g) ?? [];
  if (kind === 'inset') {
    const [top, right = top, bottom = top, left = right] = lengths;
    return { left: toPixels(left, width), right: width - toPixels(right, width), top: toPixels(top, height), bottom: height - toPixels(bottom, height) };
  }
  if (kind !== 'polygon') return lengths.some((radius) => toPixels(radius, width) === 0) ? { left: 0, right: 0, top: 0, bottom: 0 } : null;
  const [xs, ys] = [width, height].map((whole, axis) => lengths.filter((_, at) => at % 2 === axis).map((length) => toPixels(length, whole)));
  return { left: Math.min(...xs), right: Math.max(...xs), top: Math.min(...ys), bottom: Math.max(...ys) };
}

/** What `clip-path` or `clip` leaves of the element and of all inside it, else null. @param {Element} element @param {CSSStyleDeclaration} style @param {boolean} placed @returns {Edges | null} */
function cutOf(element, style, placed) {
  const sides = placed ? /^rect\((.*)\)$/.exec(style.clip)?.[1].split(/,? /) : null;
  if ((!sides && style.clipPath === 'none') || style.display === 'contents') return null;
  const box = native(element).getBoundingClientRect();
  const side = (/** @type {number} */ at, /** @type {number} */ auto) => (sides[at] === 'auto' ? auto : parseFloat(sides[at]));
  const bounds = sides ? { top: side(0, 0), right: side(1, box.width), bottom: side(2, box.height), left: side(3, 0) } : shapeBounds(style.clipPath, box);
  return bounds && { left: box.left + bounds.left, right: box.left + bounds.right, top: box.top + bounds.top, bottom: box.top + bounds.bottom };
}

/** Whether fixed boxes inside it move with it, and not with the window. @param {CSSStyleDeclaration} style */
function holdsFixedBoxes(style) {
  const effects = [style.transform, style.translate, style.scale, style.rotate, style.perspective, style.filter, style.backdropFilter];
  return effects.some((effect) => effect !== 'none') || /layout|paint|content|strict/.test(style.contain)
    || /transform|translate|scale|rotate|perspective|filter/.test(style.willChange) || style.contentVisibility === 'auto';
}
