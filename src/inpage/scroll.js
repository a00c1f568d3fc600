// Scrolls the page and its panes as a person does: natively, or else with the wheel.

// Each turn leaves a part of the last view in sight, so that no row is passed over.
const PAGE_TURN = 0.8;

/** How far the wheel has moved content that has no scroll position to read. @type {WeakMap<Element, number>} */
const wheeledBy = new WeakMap();

/** @param {Element} pane @param {'x' | 'y'} axis */
function hasRoom(pane, axis) {
  return (axis === 'y' ? native(pane).scrollHeight - native(pane).clientHeight : native(pane).scrollWidth - native(pane).clientWidth) > 1 && letsScroll(pane, axis);
}

/** @param {Element} pane */
function viewOf(pane) {
  return panesOf(pane).map(windowOf).reduce(overlapOf, windowOf(pane));
}

/** Whether the pointer could be put on it now. @param {Element} element */
function isUncovered(element) {
  return pointsOf(element).some(({ x, y }) => lineageOf(elementAt(x, y)).includes(element));
}

/** @param {Element[]} elements @param {'x' | 'y'} axis @param {(pane: Element) => boolean} counts */
function largestPane(elements, axis, counts) {
  const area = (/** @type {Element} */ pane) => native(pane).clientWidth * native(pane).clientHeight;
  return elements.filter((pane) => hasRoom(pane, axis) && counts(pane)).sort((a, b) => area(b) - area(a))[0];
}

/** A dialog is modal if it says so, or if a fixed layer keeps the pointer from the rest of the window. */
function findModal() {
  const dialogs = allElements().filter((element) => native(element).matches('dialog, [role=dialog], [role=alertdialog], [aria-modal=true]') && isVisible(element) && isUncovered(element));
  const layerAt = (/** @type {number} */ x, /** @type {number} */ y) => lineageOf(elementAt(x, y)).find((above) => getComputedStyle(above).position === 'fixed');
  const veiled = () => layerAt(1, 1) && layerAt(1, 1) === layerAt(1, innerHeight - 2);
  return dialogs.findLast((dialog) => dialog.matches(':modal, [aria-modal=true]') || veiled());
}

/**
 * What a scroll moves. With no scope that is the open modal, else the page, else its largest pane.
 * `pane` is missing where nothing scrolls natively, and the wheel must be turned over `scope`.
 * @param {Element | null} named @param {'x' | 'y'} axis
 */
function chooseScroller(named, axis) {
  const page = document.scrollingElement ?? document.documentElement;
  const scope = named && named !== document.body ? named : findModal() ?? page;
  if (hasRoom(scope, axis)) return { scope, pane: scope };
  const inner = largestPane(allElements(scope), axis, named ? isVisible : isUncovered);
  // A tall modal is often scrolled by the layer around it.
  return { scope, pane: inner ?? (named ? undefined : panesOf(scope).find((pane) => pane !== page && hasRoom(pane, axis))) };
}

/** @param {Element} scope @param {number} dx @param {number} dy @returns {Wheel} */
function wheelOver(scope, dx, dy) {
  const view = viewOf(scope);
  if (!view.width || !view.height) bringIntoView(scope, 'center');
  return { ...middleOf(viewOf(scope)), dx, dy };
}

/** Text that changes when the scope's content moves, however the page moves it. @param {Element | null} named @param {'x' | 'y'} axis */
function readScrollMark(named, axis) {
  const { scope, pane } = chooseScroller(named, axis);
  if (pane) return `${native(pane).scrollLeft} ${native(pane).scrollTop} ${native(pane).scrollWidth} ${native(pane).scrollHeight}`;
  let hash = 0;
  for (const element of allElements(scope).filter((each) => each.firstChild instanceof Text)) {
    const { left, top } = native(element).getBoundingClientRect();
    for (const letter of `${Math.round(left)} ${Math.round(top)} ${element.firstChild.nodeValue.slice(0, 100)}`) hash = (hash * 31 + letter.charCodeAt(0)) | 0;
  }
  return String(hash);
}

/** @param {string} mark */
async function hasMovedSince(mark) {
  await nextFrame();
  await nextFrame();
  return readScrollMark(null, 'y') !== mark;
}

/** Scrolls natively, or returns the wheel to turn. @param {number} top -1 for the bottom. */
function scrollPage(top) {
  const { scope, pane } = chooseScroller(null, 'y');
  pane?.scrollTo({ top: top < 0 ? native(pane).scrollHeight : top, behavior: 'instant' });
  if (pane) return {};
  const dy = top > 0 ? top - (wheeledBy.get(scope) ?? 0) : (top < 0 ? 5 : -5) * innerHeight;
  wheeledBy.set(scope, top < 0 ? (wheeledBy.get(scope) ?? 0) + dy : top);
  return { wheel: wheelOver(scope, 0, dy), mark: readScrollMark(null, 'y') };
}

/** Scrolls by most of a view natively, or returns the wheel to turn. @param {Element | null} named @param {'x' | 'y'} axis @param {number} sign */
function turnPage(named, axis, sign) {
  const { scope, pane } = chooseScroller(named, axis);
  // Some lists draw their rows only while they are in view.
  if (named && !pointsOf(named).length && named !== document.scrollingElement) bringIntoView(named, 'nearest');
  const view = pane ? windowOf(pane) : viewOf(scope);
  const [dx, dy] = axis === 'x' ? [sign * view.width * PAGE_TURN, 0] : [0, sign * view.height * PAGE_TURN];
  const wheel = pane ? undefined : wheelOver(scope, dx, dy);
  const mark = readScrollMark(named, axis);
  pane?.scrollBy({ left: dx, top: dy, behavior: 'instant' });
  return { mark, wheel };
}

/** The element whose content is to be scrolled for a match inside this one: itself, or for a mere row the pane around it. @param {Element} element */
function scrollScopeOf(element) {
  const overflows = (/** @type {Element} */ each) => native(each).scrollHeight > native(each).clientHeight * 1.2 && overflowOf(each).y !== 'visible';
  const holdsPane = [element, ...allElements(element)].some((each) => overflows(each) || hasRoom(each, 'y') || hasRoom(each, 'x'));
  const around = holdsPane ? null : panesOf(element).find((pane) => hasRoom(pane, 'y'));
  // A box of some size with no pane in it may still draw its own rows, unless it is the long content of the pane around it.
  const { height } = boxOf(element);
  return handleOf(around && (height < 150 || height > windowOf(around).height) ? around : element);
}
