// Works out which hovers a step depends on: those that made its element appear.

const HOVER_LOOK_MS = 150;
const HOVER_EFFECT_MS = 1200;
const HOVER_ROW_HEIGHT = 160;
const HOVER_POPUP_GAP = 40;

/** @type {WeakMap<Element, Element>} */
const revealers = new WeakMap();
/** @type {Set<Element> | null} */
let shownControls = null;
/** What the pointer came to since the last press or key, the latest last. @type {{ element: Element, since: number }[]} */
let hoverTrail = [];
let lastPointerMove = 0;

/** @param {DOMRect} one @param {DOMRect} other */
function gapBetween(one, other) {
  return Math.max(one.left - other.right, other.left - one.right, one.top - other.bottom, other.top - one.bottom);
}

/** Content also arrives by itself, so only a popup beside the hovered element or a part of its row counts. @param {Element} hovered @param {Element} shown */
function couldReveal(hovered, shown) {
  const around = lineageOf(hovered);
  const lineage = lineageOf(shown);
  const shared = lineage.find((above) => around.includes(above));
  if (!shared || shared === shown || !native(hovered).isConnected || native(hovered).matches('html, body')) return false;
  if (boxOf(shared).height <= HOVER_ROW_HEIGHT && !native(shared).matches('html, body')) return true;
  const floats = lineage.slice(0, lineage.indexOf(shared)).filter((above) => /absolute|fixed/.test(getComputedStyle(above).position));
  return boxOf(hovered).height <= HOVER_ROW_HEIGHT && floats.some((popup) => !fillsWindow(popup) && gapBetween(boxOf(popup), boxOf(hovered)) <= HOVER_POPUP_GAP);
}

function lookForRevealed() {
  const now = new Set(allElements().filter((each) => native(each).matches(`${NATIVE_CONTROLS}, [role], li`) && native(each).checkVisibility({ visibilityProperty: true })));
  const recent = hoverTrail.filter(({ since }) => performance.now() - since <= HOVER_EFFECT_MS);
  for (const element of shownControls ? now : []) {
    if (shownControls.has(element)) continue;
    const cause = recent.findLast((hover) => (shownControls.has(hover.element) || !now.has(hover.element)) && couldReveal(hover.element, element));
    if (cause) revealers.set(element, cause.element);
    else revealers.delete(element);
  }
  shownControls = now;
}

/** Records the hovers that lead to the element, outermost first. @param {Element} element */
function addHoversFor(element) {
  lookForRevealed();
  /** @type {Element[]} */
  const chain = [];
  for (let inner = element; inner && chain.length < 5;) {
    inner = lineageOf(inner).map((above) => revealers.get(above)).find((cause) => cause && cause !== element && !chain.includes(cause) && native(cause).isConnected);
    if (inner) chain.unshift(inner);
  }
  for (const hovered of chain) addGesture({ verb: 'hover', selector: selectorFor(hovered), element: hovered });
}

onPerson('pointerover', (event) => {
  // An element that slides under a resting pointer was not hovered on purpose, so a move must follow.
  const element = clickTargetOf(targetOf(event));
  const entered = performance.now();
  if (event.buttons || hoverTrail.at(-1)?.element === element) return;
  addEventListener('pointermove', () => {
    if (performance.now() - entered > HOVER_LOOK_MS) return;
    hoverTrail = [...hoverTrail.slice(-3), { element, since: entered }];
    lookForRevealed();
  }, { capture: true, once: true });
});
onPerson('pointermove', () => (lastPointerMove = performance.now()));
for (const type of ['pointerup', 'keydown']) onPerson(type, () => (hoverTrail = []));

// A style's :hover applies before any event tells of it, so the state before it must be known already.
setInterval(() => {
  const isResting = performance.now() - lastPointerMove > 10 * 60 * 1000;
  if (!isResting) lookForRevealed();
}, HOVER_LOOK_MS);
