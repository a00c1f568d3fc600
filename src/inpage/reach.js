// Finds a point at which a person's input would reach an element, scrolling only as a person can.

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {Point & { dx: number, dy: number }} Wheel */
/** @typedef {{ x?: number, y?: number, obstacle?: string, cover?: string, wheel?: Wheel }} Reach */
/** @typedef {{ enabled: boolean, typing: boolean, dropping: boolean, clear: boolean, hydrated: boolean, guarded: boolean, at: Point | null }} Needs */

const CLICKABLE = 'button, a[href], [role=button], [role=link]';
const CONTROLS = `${CLICKABLE}, input:not([type=hidden], [aria-hidden=true]), select, textarea, [role=combobox]`;
const OUT_OF_VIEW = { obstacle: 'outside the viewport' };
// The wheel is given up after this many turns that brought an element no nearer.
const IDLE_TURNS = 3;

/** @type {WeakMap<Element, { distance: number, idle: number }>} */
const wheelProgress = new WeakMap();

/** @param {number} x @param {number} y */
function elementAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  for (let inner; (inner = native(hit)?.shadowRoot?.elementFromPoint(x, y)) && inner !== hit;) hit = inner;
  return hit;
}

/** Whether `hit` is a see-through part of the one control that shows the plain text `target`. @param {Element} hit @param {Element} target */
function isOwnClearLayer(hit, target) {
  const own = lineageOf(target);
  const layers = lineageOf(hit).filter((above) => !own.includes(above));
  const shell = lineageOf(hit)[layers.length];
  if (!layers.length || !shell || native(shell).contains(document.body) || native(target).closest(CONTROLS) || native(target).querySelector(CONTROLS)) return false;
  const controls = [shell, ...allElements(shell)].filter((each) => native(each).matches(CONTROLS));
  const isClear = (/** @type {CSSStyleDeclaration} */ style) =>
    style.position !== 'fixed' && (style.opacity === '0' || (/^rgba\(.*, 0\)$/.test(style.backgroundColor) && style.backgroundImage === 'none'));
  return controls.length === 1 && (controls[0] === shell || layers.at(-1).contains(controls[0])) && layers.every((layer) => isClear(getComputedStyle(layer)));
}

/** Whether input that lands on `hit` is input for `target`. @param {Element} hit @param {any} target */
function standsFor(hit, target) {
  const own = [target, native(target).closest(CLICKABLE), native(target).control, ...labelElementsOf(target)];
  // Over slotted text, the hit is the host.
  const slotted = native(hit).shadowRoot?.contains(target) && native(target).querySelector('slot');
  return Boolean(slotted) || lineageOf(hit).some((above) => own.includes(above)) || isOwnClearLayer(hit, target);
}

/** A link or a button inside a label keeps a click from the label's control. @param {Element} hit @param {Element} target */
function divertsFromLabel(hit, target) {
  const inner = native(hit).closest(CONTROLS);
  const label = inner?.closest('label');
  return Boolean(label) && inner !== label.control && !inner.contains(target);
}

/** @param {DOMRect} one @param {DOMRect} other */
function overlapOf(one, other) {
  const [left, top] = [Math.max(one.left, other.left), Math.max(one.top, other.top)];
  return new DOMRect(left, top, Math.max(Math.min(one.right, other.right) - left, 0), Math.max(Math.min(one.bottom, other.bottom) - top, 0));
}

/** Whether the pointer could be put in it. @param {DOMRect} box */
function hasArea({ width, height }) {
  return width > 0.9 && height > 0.9;
}

function viewportBox() {
  return new DOMRect(visualViewport.offsetLeft, visualViewport.offsetTop, visualViewport.width, visualViewport.height);
}

/** @param {DOMRect} box @returns {Point} */
function middleOf(box) {
  return { x: box.left + box.width / 2, y: box.top + box.height / 2 };
}

/** Whether the element may fill only a part of its box. @param {Element} element */
function isIrregular(element) {
  return native(element).matches('svg *, area, label') || getComputedStyle(element).clipPath !== 'none';
}

/** Points along the outlines of the SVG shapes that the element is or holds. @param {Element} element */
function outlinePointsOf(element) {
  const shapes = [element, ...native(element).querySelectorAll('*')].filter((each) => each instanceof SVGGeometryElement).filter(isVisible).slice(0, 5);
  return shapes.flatMap((shape) => [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9].map((part) => {
    const { x, y } = shape.getPointAtLength(shape.getTotalLength() * part).matrixTransform(shape.getScreenCTM());
    return { x, y };
  }));
}

/** Points of the element's part in view, the middle first. @param {Element} element @returns {Point[]} */
function pointsOf(element) {
  const rects = element instanceof HTMLElement && native(element).getClientRects().length && native(element).localName !== 'area' ? [...native(element).getClientRects()] : [boxOf(element)];
  const parts = rects.map((rect) => overlapOf(rect, viewportBox())).filter(hasArea);
  const spread = (/** @type {number[][]} */ places) => places.flatMap(([across, down]) =>
    parts.map(({ left, top, width, height }) => ({ x: left + width * across, y: top + height * down })));
  const usual = spread([[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85]]);
  if (!parts.length || !isIrregular(element)) return usual;
  const grid = [0.5, 0.35, 0.65, 0.2, 0.8, 0.05, 0.95];
  const inside = spread(grid.flatMap((down) => grid.map((across) => [across, down])));
  // The outline of a filled shape is shared with its neighbours, so its inside comes first.
  return getComputedStyle(element).fill === 'none' ? [...outlinePointsOf(element), ...inside] : [...usual, ...inside, ...outlinePointsOf(element)];
}

/** Names the outermost layer that holds `hit` and not `element`. @param {Element} hit @param {Element} element */
function describeCover(hit, element) {
  const own = lineageOf(element);
  if (own.some((above) => native(above).hasAttribute('inert'))) return { obstacle: 'inert' };
  if (own.includes(hit) && getComputedStyle(element).pointerEvents === 'none') return { obstacle: 'closed to the pointer (pointer-events: none)' };
  if (own.includes(hit)) return { obstacle: `clipped or covered by ${describe(hit)}`, cover: describe(hit) };
  const layer = lineageOf(hit).findLast((above) => !own.includes(above) && getComputedStyle(above).position !== 'static') ?? hit;
  const text = clip(visibleText(layer), 40);
  return { obstacle: `covered by ${describe(layer)}${text ? ` "${text}"` : ''}`, cover: describe(layer) };
}

/** A code editor draws its own text, and takes keys through an EditContext or a stand-in textarea. @param {any} element */
function isEditorInput(element) {
  return Boolean(native(element).editContext) || (native(element).localName === 'textarea' && (element.role === 'textbox' || native(element).clientWidth < 2 || getComputedStyle(element).opacity === '0'));
}

/** A field's own decoration, such as a floating label, does not keep a person from typing. @param {Element} hit @param {Element} element */
function blocksTyping(hit, element) {
  const own = lineageOf(element);
  if (own.some((above) => native(above).hasAttribute('inert'))) return true;
  // An editor draws its text over its input.
  if (isEditorInput(element) && parentOf(element) !== document.body && lineageOf(hit).includes(parentOf(element))) return false;
  return lineageOf(hit).filter((above) => !own.includes(above)).some((above) => {
    const { position } = getComputedStyle(above);
    const { width, height } = native(above).getBoundingClientRect();
    const veils = position === 'absolute' && width * height >= (innerWidth * innerHeight) / 2;
    return position === 'fixed' || veils;
  });
}

/** The point that `at` names, else the element's middle. @param {Element} element @param {Point | null} at */
function spotOf(element, at) {
  const box = boxOf(element);
  // The browser cuts the fractions off a mouse event, which must not move it to the pixel before.
  return at ? { x: Math.ceil(box.left + at.x), y: Math.ceil(box.top + at.y) } : middleOf(box);
}

/** @param {Element} element @param {Needs} needs @param {boolean} anyPoint @returns {Reach} */
function findPoint(element, needs, anyPoint) {
  const points = needs.at ? [spotOf(element, needs.at)] : pointsOf(element).slice(0, anyPoint || isIrregular(element) ? undefined : 1);
  const unclipped = anyPoint && !needs.at && panesOf(element).map(windowOf).reduce(overlapOf, boxOf(element));
  // A row at the edge of a list may show only a strip.
  if (unclipped && hasArea(unclipped)) points.push(middleOf(unclipped));
  let first, diverted;
  for (const point of points) {
    const hit = elementAt(point.x, point.y);
    if (!hit) continue;
    first ??= hit;
    // What is being dragged may well lie over the target.
    const lenient = needs.typing || (needs.dropping && !isClippedAt(element, point));
    if (!standsFor(hit, element) && !(lenient && !blocksTyping(hit, element))) continue;
    if (!divertsFromLabel(hit, element)) return point;
    diverted ??= point;
  }
  return diverted ?? (first ? describeCover(first, element) : OUT_OF_VIEW);
}

/** How the pane treats what overflows it. The page takes that from <html>, or else from <body>. @param {Element} pane */
function overflowOf(pane) {
  const lendsToPage = overflowSource();
  if (pane !== document.scrollingElement && (pane === lendsToPage || pane === document.documentElement)) return { x: 'visible', y: 'visible' };
  const { overflowX, overflowY } = getComputedStyle(pane === document.scrollingElement ? lendsToPage : pane);
  const resolve = (/** @type {string} */ value) => (pane === document.scrollingElement && value === 'visible' ? 'auto' : value);
  return { x: resolve(overflowX), y: resolve(overflowY) };
}

/** A script can scroll an `overflow: hidden` box, but a person cannot. @param {Element} pane @param {'x' | 'y'} axis */
function letsScroll(pane, axis) {
  return /auto|scroll/.test(overflowOf(pane)[axis]);
}

/** The boxes that clip the element, innermost first, and then the page. @param {Element} element */
function panesOf(element) {
  const panes = [];
  /** @type {any} */
  let box = element instanceof HTMLAreaElement ? imageOf(element) : element;
  while (box) {
    // A positioned box escapes those between it and the box that it is placed in.
    const placed = box instanceof HTMLElement && /absolute|fixed/.test(getComputedStyle(box).position);
    box = placed ? native(box).offsetParent : shownParentOf(box);
    if (box && box !== document.scrollingElement && box.clientHeight && Object.values(overflowOf(box)).some((value) => value !== 'visible')) panes.push(box);
  }
  return document.scrollingElement ? [...panes, document.scrollingElement] : panes;
}

/** @param {Element} pane */
function windowOf(pane) {
  return pane === document.scrollingElement ? viewportBox() : native(pane).getBoundingClientRect();
}

/** @param {DOMRect} box @param {Point} point */
function holdsPoint(box, { x, y }) {
  return x >= box.left && x < box.right && y >= box.top && y < box.bottom;
}

/** @param {Element} element @param {Point} point */
function isClippedAt(element, point) {
  return panesOf(element).some((pane) => !holdsPoint(windowOf(pane), point));
}

/** As scrollIntoView, but it moves only what a person can. @param {Element} element @param {ScrollLogicalPosition} block @param {Point | null} at */
function bringIntoView(element, block, at = null) {
  const shown = element instanceof HTMLAreaElement ? imageOf(element) : element;
  const before = lineageOf(shown).slice(1).map((pane) => ({ pane, left: native(pane).scrollLeft, top: native(pane).scrollTop }));
  // From inside a frame it would also move the documents around, where that cannot be undone.
  if (self === top) native(shown).scrollIntoView({ block, inline: block === 'center' ? block : 'nearest', behavior: 'instant' });
  let undone = false;
  for (const { pane, left, top } of before) {
    const back = { left: native(pane).scrollLeft !== left && !letsScroll(pane, 'x') ? left : undefined, top: native(pane).scrollTop !== top && !letsScroll(pane, 'y') ? top : undefined };
    if (back.left === undefined && back.top === undefined) continue;
    native(pane).scrollTo({ ...back, behavior: 'instant' });
    undone = true;
  }
  if (self === top && !undone && !at && shown === element) return;
  // The browser has not lined up the spot that is wanted, so each pane is moved by hand.
  let spot = spotOf(element, at);
  for (const pane of panesOf(element)) {
    const view = windowOf(pane);
    const goal = { x: middleOf(view).x, y: view.top + view.height * (/** @type {any} */ ({ start: 0.1, end: 0.9 })[block] ?? 0.5) };
    const [left, top] = [native(pane).scrollLeft, native(pane).scrollTop];
    native(pane).scrollBy({ left: letsScroll(pane, 'x') ? spot.x - goal.x : 0, top: letsScroll(pane, 'y') ? spot.y - goal.y : 0, behavior: 'instant' });
    spot = { x: spot.x - (native(pane).scrollLeft - left), y: spot.y - (native(pane).scrollTop - top) };
    if (!holdsPoint(view, spot)) spot = middleOf(view);
  }
}

/** Notes one more turn for the element, and says whether the last ones brought it nearer. @param {Element} element @param {Wheel} wheel */
function isWorthTurning(element, wheel) {
  const distance = Math.hypot(wheel.dx, wheel.dy);
  const last = wheelProgress.get(element);
  const idle = last && distance >= last.distance ? last.idle + 1 : 0;
  wheelProgress.set(element, { distance, idle });
  return idle < IDLE_TURNS;
}

/**
 * For an element beyond the edge of a box that does not scroll natively: the turn of the wheel that
 * would fetch it, if the page moves that box's content itself.
 * @param {Element} element @param {Point | null} at @returns {Reach | null}
 */
function reachByWheel(element, at) {
  const spot = spotOf(element, at);
  const inSight = (/** @type {DOMRect} */ view) => (at ? holdsPoint(view, spot) : hasArea(overlapOf(view, boxOf(element))));
  const pane = panesOf(element).find((each) => !inSight(windowOf(each)));
  if (!pane) return null;
  const view = overlapOf(windowOf(pane), viewportBox());
  const { x, y } = middleOf(view);
  const wheel = { x, y, dx: spot.x < view.left || spot.x >= view.right ? spot.x - x : 0, dy: spot.y < view.top || spot.y >= view.bottom ? spot.y - y : 0 };
  const isPage = pane === document.scrollingElement;
  const locked = !letsScroll(pane, wheel.dy ? 'y' : 'x');
  const obstacle = locked ? `beyond the edge of ${isPage ? 'the page' : describe(pane)}, which a person cannot scroll (overflow: hidden)` : OUT_OF_VIEW.obstacle;
  return { obstacle, wheel: lineageOf(elementAt(x, y)).includes(pane) && isWorthTurning(element, wheel) ? wheel : undefined };
}

/** Sticky bars hide one edge or another, so each alignment gets its turn. @param {Element} element @param {Needs} needs @returns {Reach} */
function scrollClear(element, needs) {
  const { width, height } = boxOf(element);
  if (needs.at && (needs.at.x >= width || needs.at.y >= height)) return { obstacle: `too small for that point: it is ${Math.round(width)} by ${Math.round(height)}` };
  // The focus brings a field's frame into view in any case.
  if (self !== top && needs.typing) native(element).scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  let found = findPoint(element, needs, false);
  for (const anyPoint of [false, true]) {
    for (const block of /** @type {const} */ (['center', 'end', 'start'])) {
      if (!found.obstacle) return found;
      bringIntoView(element, block, needs.at);
      found = findPoint(element, needs, anyPoint);
    }
  }
  // The Tab key reaches a field that is out of view.
  if (needs.typing && found === OUT_OF_VIEW) return {};
  return (found.obstacle && reachByWheel(element, needs.at)) || found;
}
