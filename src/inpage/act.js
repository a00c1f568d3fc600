// Gets an element ready for real input, and checks that the input reached it.

const CLICKABLE = 'button, a[href], [role=button], [role=link]';
const POINTER_EVENTS = ['pointerdown', 'mousedown', 'touchstart', 'pointerup', 'mouseup', 'touchend', 'click', 'dblclick', 'auxclick', 'contextmenu'];
const MOVING = /transform|translate|scale|rotate|top|left|right|bottom|inset|margin|width|height/i;

/** @type {{ target: Element, state: 'waiting' | 'hit' | 'missed', clicked: boolean, drag: DragEvent | null } | null} */
let guard = null;
/** @type {{ tally: string, focus: Element | null, target: Element } | null} */
let beforeAction = null;

/** A label stands for its control. @param {any} element @returns {any} */
function controlOf(element) {
  if (element.matches('input, textarea, select, button, a') || element.isContentEditable) return element;
  const inner = element.shadowRoot ? allElements(element.shadowRoot).filter((each) => each.matches('input, textarea, select')) : [];
  return element.closest('label')?.control ?? (inner.length === 1 ? inner[0] : element);
}

/** @param {Element} element */
function isDisabled(element) {
  return controlOf(element).matches(':disabled')
    || lineageOf(element).some((above) => above.matches(':disabled:not(fieldset), [aria-disabled=true]'));
}

/** Whether input that lands on `hit` is input for `target`. @param {Element} hit @param {any} target */
function standsFor(hit, target) {
  const own = [target, target.closest(CLICKABLE), target.control, ...labelElementsOf(target)];
  // Over slotted text, the hit is the host.
  const slotted = hit.shadowRoot?.contains(target) && target.querySelector('slot');
  return Boolean(slotted) || lineageOf(hit).some((above) => own.includes(above));
}

/** @param {number} x @param {number} y */
function elementAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  for (let inner; (inner = hit?.shadowRoot?.elementFromPoint(x, y)) && inner !== hit;) hit = inner;
  return hit;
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

// Before the page's own listeners, so that a miss can be kept from them.
function listenToPointer() {
  for (const type of POINTER_EVENTS) addEventListener(type, onPointerEvent, true);
  addEventListener('dragstart', onDragStart, true);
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

async function startedDrag() {
  await nextFrame();
  return Boolean(guard?.drag && !guard.drag.defaultPrevented);
}

/** Points of the element's part in view, the middle first. @param {Element} element */
function pointsOf(element) {
  const { offsetLeft, offsetTop, width, height } = visualViewport;
  const rects = element.getClientRects().length ? [...element.getClientRects()] : [boxOf(element)];
  const parts = rects.map((rect) => ({
    left: Math.max(rect.left, offsetLeft), right: Math.min(rect.right, offsetLeft + width),
    top: Math.max(rect.top, offsetTop), bottom: Math.min(rect.bottom, offsetTop + height),
  })).filter(({ left, right, top, bottom }) => right - left > 0.9 && bottom - top > 0.9);
  return [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85]].flatMap(([across, down]) =>
    parts.map(({ left, right, top, bottom }) => ({ x: left + (right - left) * across, y: top + (bottom - top) * down })));
}

const OUT_OF_VIEW = { obstacle: 'outside the viewport' };

/** Names the outermost layer that holds `hit` and not `element`. @param {Element} hit @param {Element} element */
function describeCover(hit, element) {
  const own = lineageOf(element);
  if (own.some((above) => above.hasAttribute('inert'))) return { obstacle: 'inert' };
  if (own.includes(hit) && getComputedStyle(element).pointerEvents === 'none') return { obstacle: 'closed to the pointer (pointer-events: none)' };
  if (own.includes(hit)) return { obstacle: `clipped or covered by ${describe(hit)}`, cover: describe(hit) };
  const layer = lineageOf(hit).findLast((above) => !own.includes(above) && getComputedStyle(above).position !== 'static') ?? hit;
  const text = clip(visibleText(layer), 40);
  return { obstacle: `covered by ${describe(layer)}${text ? ` "${text}"` : ''}`, cover: describe(layer) };
}

/** A field's own decoration, such as a floating label, does not keep a person from typing. @param {Element} hit @param {Element} element */
function blocksTyping(hit, element) {
  const own = lineageOf(element);
  if (own.some((above) => above.hasAttribute('inert'))) return true;
  return lineageOf(hit).filter((above) => !own.includes(above)).some((above) => {
    const { position } = getComputedStyle(above);
    const { width, height } = above.getBoundingClientRect();
    const veils = position === 'absolute' && width * height >= (innerWidth * innerHeight) / 2;
    return position === 'fixed' || veils;
  });
}

/** @param {Element} element @param {boolean} typing @param {boolean} anyPoint @returns {{ x?: number, y?: number, obstacle?: string }} */
function findPoint(element, typing, anyPoint) {
  const points = pointsOf(element).slice(0, anyPoint ? undefined : 1);
  const reaches = (/** @type {Element} */ hit) => hit && (standsFor(hit, element) || (typing && !blocksTyping(hit, element)));
  const point = points.find(({ x, y }) => reaches(elementAt(x, y)));
  const hit = points[0] && elementAt(points[0].x, points[0].y);
  return point ?? (hit ? describeCover(hit, element) : OUT_OF_VIEW);
}

/** Sticky bars hide one edge or another, so each alignment gets its turn. @param {Element} element @param {boolean} typing @param {boolean} inFrame */
function scrollClear(element, typing, inFrame) {
  if (inFrame) element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  let found = findPoint(element, typing, false);
  for (const anyPoint of [false, true]) {
    for (const block of /** @type {const} */ (['center', 'end', 'start'])) {
      if (!found.obstacle) return found;
      element.scrollIntoView({ block, inline: block === 'center' ? block : 'nearest', behavior: 'instant' });
      found = findPoint(element, typing, anyPoint);
    }
  }
  return found;
}

/** @param {Element} element */
function isAnimated(element) {
  return lineageOf(element).some((above) => above.getAnimations().some((animation) =>
    timeLeft(animation) && /** @type {KeyframeEffect} */ (animation.effect).getKeyframes().some((frame) => Object.keys(frame).some((name) => MOVING.test(name)))));
}

/**
 * Returns the point for input, in the frame's viewport, or the obstacle.
 * @param {Element} element
 * @param {{ enabled: boolean, typing: boolean, clear: boolean, hydrated: boolean, guarded: boolean }} needs
 */
async function aim(element, needs) {
  if (needs.enabled && isDisabled(element)) return { obstacle: 'disabled' };
  if (needs.hydrated && askHook(element, 'hydration') === 'true') return { obstacle: 'not hydrated', hydrating: true };
  const place = () => JSON.stringify(boxOf(element));
  const first = place();
  const found = needs.clear ? scrollClear(element, needs.typing, self !== top) : {};
  const scrolled = place();
  // A frame has just passed with no change, so another would show none either.
  const calm = pulseState.calmAt === pulseState.changes && first === scrolled && self === top;
  if (!needs.typing && !calm) await nextFrame();
  if (!element.isConnected) return { obstacle: 'replaced again and again' };
  if (needs.clear && (isAnimated(element) || place() !== scrolled)) return { obstacle: 'still moving' };
  if (found.obstacle && !(needs.typing && found === OUT_OF_VIEW)) return found;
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
    scrollBy({ left: point.x - innerWidth / 2, top: point.y - innerHeight / 2, behavior: 'instant' });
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
  beforeAction = { tally: tally(), focus: focusedElement(), target };
}

/** Whether the last action did anything in this document, and any field that refused it. */
function judgeAction() {
  if (!beforeAction) return { changed: true };
  const { target } = beforeAction;
  const focus = /** @type {HTMLElement} */ (focusedElement());
  // The browser itself focuses whatever is clicked.
  const byBrowser = lineageOf(target).includes(focus) && !focus.matches('input:not([type=button], [type=submit]), textarea, select') && !focus.isContentEditable;
  const drawn = target.matches('canvas, video, audio, select') || controlOf(target).matches('input[type=file], :checked');
  return { changed: tally() !== beforeAction.tally || (focus !== beforeAction.focus && !byBrowser) || drawn, refusal: pulseState.refusal || undefined };
}

/** Whether it is a link, and a write or a short timer is under way. @param {Element} element @param {boolean} writing @param {number} horizon */
function leavesWork(element, writing, horizon) {
  return lineageOf(element).some((above) => above.matches('a[href]')) && (writing || readTimers(horizon).awaited < Infinity);
}
