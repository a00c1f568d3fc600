// Gets an element ready for real input, and checks that the input reached it.

const POINTER_EVENTS = ['pointerdown', 'mousedown', 'touchstart', 'pointerup', 'mouseup', 'touchend', 'click', 'dblclick', 'auxclick', 'contextmenu'];
const MOVING = /transform|translate|scale|rotate|top|left|right|bottom|inset|margin|width|height/i;
const PUSHING = /width|height|size|margin|padding|flex|grid|gap/i;
// These have such a word in their names, but only paint.
const PAINTING = /Color$|Radius$|^outline|^background|^stroke/;
// A drag holds still for this long first, and for longer while the page times the hold.
const HOLD_MS = { least: 150, most: 700 };

/** @type {{ target: Element, state: 'waiting' | 'hit' | 'missed', clicked: boolean, drag: DragEvent | null } | null} */
let guard = null;
/** @type {{ tally: string, focus: Element | null, target: Element } | null} */
let beforeAction = null;
/** @type {DragEvent | null} */
let lastDragOver = null;

/** A label stands for its control. @param {any} element @returns {any} */
function controlOf(element) {
  if (native(element).matches('input, textarea, select, button, a') || native(element).isContentEditable) return element;
  const inner = native(element).shadowRoot ? allElements(element.shadowRoot).filter((each) => native(each).matches('input, textarea, select')) : [];
  return native(element).closest('label')?.control ?? (inner.length === 1 ? inner[0] : element);
}

/** @param {Element} element */
function isDisabled(element) {
  return native(controlOf(element)).matches(':disabled')
    || lineageOf(element).some((above) => native(above).matches(':disabled:not(fieldset), [aria-disabled=true]'));
}

/** @param {Event} event */
function onPointerEvent(event) {
  if (!guard || !event.isTrusted) return;
  if (guard.state === 'waiting') guard.state = standsFor(/** @type {Element} */ (event.composedPath()[0]), guard.target) ? 'hit' : 'missed';
  guard.clicked ||= event.type === 'click';
  if (guard.state !== 'missed') return;
  if (!event.type.startsWith('touch')) event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {DragEvent} event */
function onDragStart(event) {
  if (guard) guard.drag = event;
}

/** @param {DragEvent} event */
function onDragOver(event) {
  lastDragOver = event;
}

/** Whether the page has said that it would take what is being dragged. */
function acceptsDrop() {
  const accepts = Boolean(lastDragOver?.defaultPrevented);
  lastDragOver = null;
  return accepts;
}

// Before the page's own listeners, so that a miss can be kept from them.
function listenToPointer() {
  for (const type of POINTER_EVENTS) addEventListener(type, onPointerEvent, true);
  addEventListener('dragstart', onDragStart, true);
  addEventListener('dragover', onDragOver, true);
}
listenToPointer();

/** @param {Element} target */
function armGuard(target) {
  listenToPointer();
  guard = { target, state: 'waiting', clicked: false, drag: null };
}

/** Ends the watch. A tap's click comes a moment after the touch. @param {boolean} awaitClick */
async function dropGuard(awaitClick) {
  for (let frames = 0; awaitClick && guard?.state === 'hit' && !guard.clicked && frames < 25; frames++) await nextFrame();
  const state = guard?.state ?? 'hit';
  guard = null;
  return state;
}

async function holdStill() {
  const end = performance.now() + HOLD_MS.most;
  for (let ms = HOLD_MS.least; performance.now() + ms <= end; ms = readTimers(HOLD_MS.most).awaited + 1) await new Promise((resolve) => setTimeout(resolve, ms));
  await nextFrame();
}

/** Whether the browser drags it itself, and which way its destination lies. @param {Element} element @param {Point | null} at @param {number | null} to @param {Point | null} toAt */
function planDrag(element, at, to, toAt) {
  const [start, end] = [spotOf(element, at), to ? spotOf(elementOf(to), toAt) : null];
  const angle = end ? Math.atan2(end.y - start.y, end.x - start.x) : 0;
  return { native: lineageOf(element).some((above) => native(above).matches('[draggable=true]')), x: Math.cos(angle), y: Math.sin(angle) };
}

async function startedDrag() {
  await nextFrame();
  return Boolean(guard?.drag && !guard.drag.defaultPrevented);
}

/** Whether it is running towards an end, and changes such a property. @param {Animation} animation @param {RegExp} properties */
function animates(animation, properties) {
  return timeLeft(animation) > 0 && /** @type {KeyframeEffect} */ (animation.effect).getKeyframes().some((frame) => Object.keys(frame).some((name) => properties.test(name) && !PAINTING.test(name)));
}

/** @param {Element} element */
function isAnimated(element) {
  return lineageOf(element).some((above) => native(above).getAnimations().some((animation) => animates(animation, MOVING)));
}

/** Lets any animation that could push its neighbours get going, so that a push shows. Returns whether there is one. */
async function awaitPushes() {
  const pushes = observeRoots().flatMap((root) => root.getAnimations()).filter((animation) => animates(animation, PUSHING));
  if (!pushes.length) return false;
  const delays = pushes.map((animation) => animation.effect.getComputedTiming().delay - Number(animation.currentTime));
  await nextFrame();
  await new Promise((resolve) => setTimeout(resolve, 30 + Math.max(0, ...delays.filter((ms) => ms <= 500))));
  return true;
}

/** Returns the point for input, in the frame's viewport, or the obstacle. @param {Element} element @param {Needs} needs */
async function aim(element, needs) {
  if (needs.enabled && isDisabled(element)) return { obstacle: 'disabled' };
  if (needs.hydrated && askHook(element, 'hydration') === 'true') return { obstacle: 'not hydrated', hydrating: true };
  const place = () => JSON.stringify(boxOf(element));
  const first = place();
  const found = needs.clear ? scrollClear(element, needs) : {};
  const scrolled = place();
  // A frame has just passed with no change, so another would show none either.
  const calm = pulseState.calmAt === pulseState.changes && first === scrolled && self === top;
  if (!needs.typing && ((await awaitPushes()) || !calm)) await nextFrame();
  if (!native(element).isConnected) return { obstacle: 'replaced again and again' };
  if (needs.clear && (isAnimated(element) || place() !== scrolled)) return { obstacle: 'still moving' };
  if (found.obstacle) return found;
  wheelProgress.delete(element);
  if (needs.guarded) armGuard(element);
  noteAction(element);
  return found;
}

/** Moves a point of a child frame into this frame. @param {HTMLElement} owner @param {number} x @param {number} y @param {boolean} guarded */
async function aimThrough(owner, x, y, guarded) {
  const place = JSON.stringify(boxOf(owner));
  // The browser routes input by the last frame that it drew.
  await nextFrame();
  await nextFrame();
  const box = owner.getBoundingClientRect();
  if (JSON.stringify(box) !== place || isAnimated(owner)) return { obstacle: 'still moving' };
  const style = getComputedStyle(owner);
  const point = {
    x: box.left + ((x + owner.clientLeft + parseFloat(style.paddingLeft)) * box.width) / owner.offsetWidth,
    y: box.top + ((y + owner.clientTop + parseFloat(style.paddingTop)) * box.height) / owner.offsetHeight,
  };
  const hit = elementAt(point.x, point.y);
  if (hit !== owner) {
    bringIntoView(owner, 'center', { x: point.x - box.left, y: point.y - box.top });
    return hit ? describeCover(hit, owner) : OUT_OF_VIEW;
  }
  // Any event that this document gets has missed the frame.
  if (guarded) armGuard(document.createElement('span'));
  return point;
}

/** Input is placed in the visual viewport, which on a phone can be a part of the layout's. @param {number} x @param {number} y */
function toScreen(x, y) {
  return { x: x - visualViewport.offsetLeft, y: y - visualViewport.offsetTop, scale: visualViewport.scale };
}

/** @param {Element} target */
function noteAction(target) {
  pulseState.refusal = '';
  pulseState.churnSince = 0;
  pulseState.mayEndRipples = true;
  beforeAction = { tally: tally(), focus: focusedElement(), target };
}

/** Whether the last action did anything in this document, and any field that refused it. */
function judgeAction() {
  if (!beforeAction) return { changed: true };
  const { target } = beforeAction;
  const focus = /** @type {HTMLElement} */ (focusedElement());
  // The browser itself focuses whatever is clicked.
  const byBrowser = lineageOf(target).includes(focus) && !native(focus).matches('input:not([type=button], [type=submit]), textarea, select') && !native(focus).isContentEditable;
  const drawn = native(target).matches('canvas, video, audio, select') || controlOf(target).matches('input[type=file], :checked');
  return { changed: tally() !== beforeAction.tally || (focus !== beforeAction.focus && !byBrowser) || drawn, refusal: pulseState.refusal || undefined };
}

/** Whether it is a link, and a write or a short timer is under way. @param {Element} element @param {boolean} writing @param {number} horizon */
function leavesWork(element, writing, horizon) {
  return lineageOf(element).some((above) => native(above).matches('a[href]')) && (writing || readTimers(horizon).awaited < Infinity);
}
