// Whether the document is still changing, and what an action did to it.

// Nodes that keep changing for this long, with no input, are a clock or a ticker.
const RESTLESS_MS = 900;
const LONGEST_ANIMATION_MS = 3000;

const pulseState = { changes: 0, seen: 0, effects: 0, changedAt: 0, churnSince: 0, calmAt: -1, picturedAt: -1, flushedAt: '', flushTime: 0, refusal: '', mayEndRipples: false };
/** @type {WeakSet<Node>} */
const restless = new WeakSet();
/** @type {Set<Node>} */
const churning = new Set();
/** @type {WeakSet<Node>} */
const observed = new WeakSet();
/** @type {(() => void) | null} */
let wakeWaiter = null;

const observer = new MutationObserver((records) => {
  pulseState.changes++;
  for (const { target } of records) {
    const node = target instanceof Text ? target.parentNode : target;
    if (!node || restless.has(node)) continue;
    pulseState.effects++;
    pulseState.changedAt = performance.now();
    if (pulseState.churnSince) churning.add(node);
  }
  wakeWaiter?.();
});

/** @param {Event} event */
function noteEffect(event) {
  pulseState.effects++;
  const field = /** @type {any} */ (event.composedPath()[0]);
  if (event.type === 'invalid') pulseState.refusal ||= `${describe(field)}: ${field.validationMessage}`;
}

/** Returns the document and its open shadow roots. */
function observeRoots() {
  const roots = [document, ...allElements().map((element) => native(element).shadowRoot).filter(Boolean)];
  for (const root of roots.filter((each) => !observed.has(each))) {
    observed.add(root);
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    for (const type of ['input', 'change', 'scroll', 'toggle', 'invalid', 'reset', 'select', 'copy', 'play', 'pause', 'fullscreenchange']) {
      root.addEventListener(type, noteEffect, true);
    }
  }
  return roots;
}

/** @param {number} horizon */
function readTimers(horizon) {
  const [awaited, any, begun, ticks] = (askHook(window, 'timers', horizon) || 'Infinity 0 0 0').split(' ').map(Number);
  return { awaited, any, begun, ticks };
}

/** The time that it has left, or 0 if it has no end. @param {Animation} animation */
function timeLeft(animation) {
  const { endTime } = animation.effect?.getComputedTiming() ?? {};
  if (animation.playState !== 'running' || !(animation.timeline instanceof DocumentTimeline) || endTime === Infinity) return 0;
  return Math.max((Number(endTime) - Number(animation.currentTime)) / Math.abs(animation.playbackRate || 1), 1);
}

/** @param {Animation} animation */
function isTint(animation) {
  return animation instanceof CSSTransition && /color$|shadow$|^(fill|stroke)$/.test(animation.transitionProperty);
}

/** Whether it plays on an empty box that takes neither room nor clicks, as a button's ripple does. @param {Animation} animation */
function isRipple(animation) {
  const { target, pseudoElement } = /** @type {KeyframeEffect} */ (animation.effect);
  if (!target) return false;
  const { position, pointerEvents, content } = getComputedStyle(target, pseudoElement);
  const isEmpty = pseudoElement ? content === '""' : !native(target).textContent.trim() && !native(target).shadowRoot;
  const isTakenOut = (/** @type {Element} */ element) => getComputedStyle(element).position === 'absolute' && !native(element).textContent.trim();
  return isEmpty && pointerEvents === 'none' && (position === 'absolute' || isTakenOut(native(target).parentElement ?? target));
}

/**
 * Ends the animations at once, if all are ripples and no timer would come first. Their handlers still
 * run, so the page comes to the state that a wait would have shown. It happens once for each input,
 * since a handler may start another, and would then run far ahead of the clock.
 * @param {Animation[]} animations
 */
function endRipples(animations) {
  const longest = Math.max(...animations.map(timeLeft));
  if (!pulseState.mayEndRipples || !animations.every(isRipple) || readTimers(Infinity).awaited <= longest) return false;
  for (const animation of animations) animation.finish();
  pulseState.mayEndRipples = false;
  pulseState.flushedAt = '';
  return true;
}

/** Lets the queued tasks run. A page that always has some gets a while. */
function untilIdle() {
  return new Promise((resolve) => {
    setTimeout(resolve, 250);
    /** @type {any} */ (window).scheduler.postTask(resolve, { priority: 'background' });
  });
}

function isChurning() {
  pulseState.churnSince ||= performance.now();
  if (performance.now() - pulseState.churnSince < RESTLESS_MS) return true;
  for (const node of churning) restless.add(node);
  return false;
}

/**
 * What the document is busy with, and for about how long.
 * @param {number} horizon Longer timers do not count. @param {boolean} thorough DOM changes and animations count.
 * @param {boolean} flush First lets a frame and the queued tasks run. Only for a document that is sure to run timers.
 * @param {boolean} undisturbed No input, request or navigation came since the last pulse.
 * @param {boolean} ignoresTints A colour that is still fading does not count.
 */
async function pulse(horizon, thorough, flush, undisturbed, ignoresTints) {
  const roots = observeRoots();
  const since = performance.now() - (flush ? 0 : 20);
  const progress = () => `${pulseState.changes} ${pulseState.effects} ${readTimers(0).ticks}`;
  const before = progress();
  // Where the last flush stirred nothing and nothing has happened since, another would not either.
  if (flush && !(undisturbed && pulseState.flushedAt === before && performance.now() - pulseState.flushTime < 100)) {
    const { changes } = pulseState;
    await nextFrame();
    await untilIdle();
    if (changes === pulseState.changes) pulseState.calmAt = changes;
    pulseState.flushedAt = before;
    pulseState.flushTime = performance.now();
  }
  const { awaited } = readTimers(horizon);
  if (awaited < Infinity) return { busy: 'a timer', ms: awaited };
  if (thorough) {
    const playing = roots.flatMap((root) => root.getAnimations())
      .filter((animation) => !(ignoresTints && isTint(animation)) && timeLeft(animation) > 0 && timeLeft(animation) <= LONGEST_ANIMATION_MS);
    if (playing.length) return { busy: 'an animation', ms: endRipples(playing) ? 0 : Math.min(...playing.map(timeLeft)) };
    if (pulseState.changedAt >= since && isChurning()) return { busy: 'a changing page', ms: 0 };
    if (document.fonts.status === 'loading' && document.readyState === 'complete') return { busy: 'a font', ms: 10 };
    pulseState.churnSince = 0;
    churning.clear();
  }
  return {};
}

/** Whether nothing that is known could change the document within ms, and nothing has for `calm`. @param {number} ms @param {number} calm */
async function isDormant(ms, calm) {
  const roots = observeRoots();
  const asked = performance.now();
  // Work that is cut into tasks, such as a long React render, keeps this waiting.
  if (self === top) await untilIdle();
  if (performance.now() - asked > 20) return false;
  return document.readyState === 'complete' && performance.now() - pulseState.changedAt >= calm && readTimers(0).any > ms
    && !roots.some((root) => root.getAnimations().some(timeLeft))
    && !allElements().some((element) => element instanceof HTMLMediaElement && !element.paused);
}

/** Resolves at the frame after the next change, or after ms. @param {number} ms */
async function untilChange(ms) {
  observeRoots();
  const changed = pulseState.seen !== pulseState.changes || await new Promise((resolve) => {
    wakeWaiter = () => resolve(true);
    setTimeout(resolve, ms);
  });
  if (changed) await nextFrame();
  pulseState.seen = pulseState.changes;
}

/** Counts what an action could have caused. Equal counts mean that it changed nothing. */
function tally() {
  const roots = observeRoots();
  const animations = roots.flatMap((root) => root.getAnimations()).filter((animation) => !(animation instanceof CSSTransition));
  const focus = /** @type {any} */ (focusedElement());
  return `${pulseState.effects} ${readTimers(0).begun} ${animations.length} ${focus?.selectionStart} ${focus?.selectionEnd} ${getSelection()}`;
}

/** Returns whether a picture taken now is likely to stand. */
function markPicture() {
  observeRoots();
  pulseState.picturedAt = pulseState.changes;
  return readTimers(100).awaited === Infinity;
}

function isAsPictured() {
  return pulseState.picturedAt === pulseState.changes;
}

/** @param {number} ms */
function hasTimersWithin(ms) {
  return Boolean(askHook(window, 'pending', ms));
}

/** Has main-hook.js run the timers of the next ms. @param {number} ms @param {boolean} isWaiting */
function lookAhead(ms, isWaiting) {
  return new Promise((resolve) => {
    addEventListener('web-tester-looked-ahead', () => resolve(null), { once: true });
    askHook(window, 'look-ahead', [ms, isWaiting]);
  });
}
