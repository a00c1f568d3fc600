// A wheel listener may scroll its pane, or only zoom, or only keep the wheel from the page. Turning
// the wheel is the one way to tell, and is done only where an answer depends on it.

const TRIAL_DELTA = 60;
// A handler may move its content in later frames, or after a short timer.
const TRIAL_MS = 250;
const TRIAL_FRAMES = 4;
// A pane that stood still may come to scroll once its script is ready.
const STILLNESS_MS = 3000;
const WITNESS_LIMIT = 20;
const TRANSITION_MS = 800;
const MOVING_PROPERTY = /^(transform|translate|scale|left|top|margin-.*)$/;

/** @typedef {{ across: boolean }} Overflow Whether a pane's content runs out at a side. */

/** @type {WeakMap<Element, { moves: boolean, at: number }>} */
const wheelTrials = new WeakMap();
/** While a look is being compared: the panes that it meets, and which to trust. @type {{ met: Map<Element, Overflow>, trusts: (pane: Element) => boolean } | null} */
let untriedPanes = null;

/** A pane that has not been tried is taken to move. @param {Element} pane @param {Overflow} overflow */
function isMovedByWheel(pane, overflow) {
  const trial = wheelTrials.get(pane);
  if (trial && (trial.moves || !untriedPanes || performance.now() - trial.at < STILLNESS_MS)) return trial.moves;
  untriedPanes?.met.set(pane, overflow);
  return untriedPanes?.trusts(pane) ?? true;
}

/** A frame that is out of sight draws nothing, so this also ends by itself. */
function awaitTrialFrame() {
  return new Promise((resolve) => [requestAnimationFrame(resolve), setTimeout(resolve, 100)]);
}

/** A carousel ignores the wheel while it is on its way to a slide. @param {Set<Animation>} earlier */
async function awaitNewTransitions(earlier) {
  const isUnderWay = () => document.getAnimations().some((each) => each instanceof CSSTransition && MOVING_PROPERTY.test(each.transitionProperty) && !earlier.has(each));
  if (!isUnderWay()) return;
  for (const end = performance.now() + TRANSITION_MS; isUnderWay() && performance.now() < end;) await awaitTrialFrame();
  await awaitTrialFrame();
}

/** Whether one turn slides the pane's content, which it then puts back. @param {Element} pane @param {number} deltaX @param {number} deltaY */
async function slidesAtTurn(pane, deltaX, deltaY) {
  const own = native(pane);
  const { scrollLeft: left, scrollTop: top } = own;
  const turn = (/** @type {number} */ sign) => {
    const box = boxOf(pane);
    const point = { clientX: (box.left + box.right) / 2, clientY: (box.top + box.bottom) / 2 };
    own.dispatchEvent(new WheelEvent('wheel', { ...point, deltaX: sign * deltaX, deltaY: sign * deltaY, bubbles: true, cancelable: true, composed: true }));
  };
  const measure = (/** @type {Element} */ element) => {
    const [box, frame] = [boxOf(element), boxOf(pane)];
    return [box.left - frame.left, box.top - frame.top, box.width, box.height];
  };
  const witnesses = [...own.querySelectorAll('*')].slice(0, WITNESS_LIMIT).map((element) => ({ element, before: measure(element) }));
  const differs = (/** @type {number[]} */ sides) => witnesses.some(({ element, before }) => sides.some((side) => Math.abs(measure(element)[side] - before[side]) >= 1));
  const hasScrolled = () => own.scrollLeft !== left || own.scrollTop !== top;
  // A zoom moves things too, but changes their size.
  const hasSlid = () => hasScrolled() || (differs([0, 1]) && !differs([2, 3]));

  const animations = new Set(document.getAnimations());
  turn(1);
  const scrolledAtOnce = hasScrolled();
  const end = performance.now() + TRIAL_MS;
  for (let frames = 0; !hasSlid() && (frames < TRIAL_FRAMES || performance.now() < end); frames++) await awaitTrialFrame();
  await awaitNewTransitions(animations);
  if (!hasSlid()) return false;
  turn(-1);
  if (scrolledAtOnce) own.scrollTo({ left, top, behavior: 'instant' });
  await awaitNewTransitions(animations);
  return true;
}

/** The turns come in opposite pairs, so that a zoom ends where it began. @param {Element} pane @param {Overflow} overflow */
async function tryWheel(pane, { across }) {
  let moves = false;
  for (const [x, y] of [[0, 1], [0, -1], ...(across ? [[1, 0], [-1, 0]] : [])]) moves ||= await slidesAtTurn(pane, x * TRIAL_DELTA, y * TRIAL_DELTA);
  wheelTrials.set(pane, { moves, at: performance.now() });
}

/**
 * The answer of `look`, once the wheel has been tried on each pane that it depends on.
 * @template T @param {() => T} look @returns {T | Promise<T>}
 */
function lookPastWheels(look) {
  /** @type {Map<Element, Overflow>} */
  const met = new Map();
  const lookTrusting = (/** @type {(pane: Element) => boolean} */ trusts) => {
    untriedPanes = { met, trusts };
    try {
      return look();
    } finally {
      untriedPanes = null;
    }
  };
  const gist = (/** @type {unknown} */ answer) => String(Array.isArray(answer) ? answer : answer !== null && answer !== false);
  const hoped = lookTrusting(() => true);
  if (!met.size) return hoped;
  const sure = gist(lookTrusting(() => false));
  if (sure === gist(hoped)) return hoped;
  const panes = [...met.keys()];
  const decisive = panes.filter((pane) => panes.length === 1 || gist(lookTrusting((other) => other === pane)) !== sure);
  // Where panes lie inside each other, none decides alone.
  const tried = decisive.length ? decisive : panes.filter((pane) => panes.some((other) => other !== pane && (other.contains(pane) || pane.contains(other))));
  return Promise.all(tried.map((pane) => tryWheel(pane, met.get(pane)))).then(look);
}
