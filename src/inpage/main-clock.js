// The clock of a page or a worker, which can be set and moved on. It runs before main-hook.js, so
// that the hook sees the page's own callbacks and this clock's time.
(() => {
  // While the clock is moved on, a timer that renews itself fires at most this often.
  const MOST_TICKS = 5000;

  const scope = /** @type {any} */ (globalThis);
  // A worker inherits these only once it starts, which is after this script has run.
  for (const name of ['setTimeout', 'setInterval', 'clearTimeout', 'clearInterval']) {
    scope[name] ??= (/** @type {any[]} */ ...values) => Object.getPrototypeOf(scope)[name].apply(scope, values);
  }
  const { Date, Map, MessageChannel, Promise, Proxy, Temporal, setTimeout, clearTimeout } = scope;
  const { apply, construct } = Reflect;
  const realDate = Date.now;
  const realUptime = performance.now.bind(performance);

  /** How far the date is from the real one, and how much of that was skipped in this document. */
  let offset = scope.webTesterOffsetMs ?? 0;
  let skipped = 0;
  delete scope.webTesterOffsetMs;
  const dateNow = () => realDate() + Math.round(offset);
  const uptime = () => realUptime() + skipped;

  /** @param {any} owner @param {string} name @param {(call: Function, self: any, values: any[]) => any} around */
  function wrap(owner, name, around) {
    if (typeof owner?.[name] === 'function') owner[name] = new Proxy(owner[name], { apply: around });
  }

  /** Makes a property that holds a time agree with this clock. @param {any} type @param {string} name @param {() => number} shift */
  function shiftProperty(type, name, shift) {
    const { get, set } = Object.getOwnPropertyDescriptor(type?.prototype ?? {}, name) ?? {};
    if (!get) return;
    const add = (/** @type {any} */ time, /** @type {number} */ ms) => (typeof time === 'number' ? time + ms : time);
    Object.defineProperty(type.prototype, name, {
      get() { return add(apply(get, this, []), shift()); },
      set: set && /** @this {any} */ function (time) { apply(set, this, [add(time, -shift())]); },
    });
  }

  scope.Date = Date.prototype.constructor = new Proxy(Date, {
    apply: () => new Date(dateNow()).toString(),
    construct: (/** @type {any} */ type, /** @type {any[]} */ values, /** @type {any} */ subclass) => construct(type, values.length ? values : [dateNow()], subclass),
  });
  wrap(Date, 'now', dateNow);

  /** @type {(call: Function, self: any, values: any[]) => any} */
  const formatNow = (call, self, [date = dateNow()]) => apply(call, self, [date]);
  const formats = Intl.DateTimeFormat.prototype;
  const getFormat = /** @type {Function} */ (Object.getOwnPropertyDescriptor(formats, 'format')?.get);
  Object.defineProperty(formats, 'format', { get() { return new Proxy(apply(getFormat, this, []), { apply: formatNow }); } });
  wrap(formats, 'formatToParts', formatNow);

  const instant = () => Temporal.Instant.fromEpochMilliseconds(dateNow());
  const zoned = (/** @type {any[]} */ [zone = Temporal.Now.timeZoneId()]) => instant().toZonedDateTimeISO(zone);
  wrap(Temporal?.Now, 'instant', instant);
  wrap(Temporal?.Now, 'zonedDateTimeISO', (_call, _self, values) => zoned(values));
  for (const part of ['DateTime', 'Date', 'Time']) wrap(Temporal?.Now, `plain${part}ISO`, (_call, _self, values) => zoned(values)[`toPlain${part}`]());

  // Frameworks compare performance.now() with the times of events, frames and animations.
  wrap(Performance.prototype, 'now', uptime);
  shiftProperty(Performance, 'timeOrigin', () => offset - skipped);
  shiftProperty(Event, 'timeStamp', () => skipped);
  shiftProperty(scope.AnimationTimeline, 'currentTime', () => skipped);
  shiftProperty(scope.Animation, 'startTime', () => skipped);
  wrap(scope, 'requestAnimationFrame', (call, self, [callback]) => apply(call, self, [
    typeof callback === 'function' ? (/** @type {number} */ time) => callback(time + skipped) : callback,
  ]));

  /** @typedef {{ id: number, run: () => void, delay: number, repeats: boolean, due: number, notBefore: number, real: number }} Timer */
  /** @type {Map<number, Timer>} */
  const timers = new Map();
  /** The shortest delay while the clock is being moved on, when no real timer is set; else 0. */
  let shortestDelay = 0;

  /** @param {Timer} timer @param {number} delay */
  const setRealTimer = (timer, delay) => (timer.real = setTimeout(() => fire(timer), delay));

  /** @param {Timer} timer */
  function fire(timer) {
    if (timer.repeats) {
      // An interval keeps its beat, but does not catch up on beats that it missed.
      timer.due = Math.max(timer.due + timer.delay, uptime());
      timer.notBefore = uptime() + shortestDelay;
      if (!shortestDelay) setRealTimer(timer, Math.ceil(timer.due - uptime()));
    } else {
      timers.delete(timer.id);
    }
    timer.run();
  }

  for (const name of ['setTimeout', 'setInterval']) {
    wrap(scope, name, (call, self, values) => {
      const [callback, wanted, ...given] = values;
      if (typeof callback !== 'function') return apply(call, self, values);
      const delay = Math.max(wanted | 0, 0);
      const timer = { id: 0, run: () => apply(callback, scope, given), delay, repeats: name === 'setInterval', due: uptime() + delay, notBefore: uptime() + shortestDelay, real: 0 };
      timer.id = setRealTimer(timer, delay);
      if (shortestDelay) clearTimeout(timer.real);
      timers.set(timer.id, timer);
      return timer.id;
    });
  }
  for (const name of ['clearTimeout', 'clearInterval']) {
    wrap(scope, name, (call, self, [id]) => {
      apply(call, self, [timers.get(Number(id))?.real ?? id]);
      timers.delete(Number(id));
    });
  }

  /** @param {number} ms */
  function skip(ms) {
    skipped += ms;
    offset += ms;
  }

  /** @param {Timer} timer */
  const firesAt = (timer) => Math.max(timer.due, timer.notBefore);

  /** Fires, in order, the timers that come due within ms. @param {number} ms */
  function moveOn(ms) {
    const finalSkipped = skipped + ms;
    const end = uptime() + ms;
    shortestDelay = ms / MOST_TICKS;
    timers.forEach((timer) => clearTimeout(timer.real));
    // Each gets a task of its own, so that promises settle in between and a throw is reported.
    const { port1, port2 } = new MessageChannel();
    return new Promise((/** @type {() => void} */ resolve) => {
      port1.onmessage = () => {
        let next = null;
        for (const timer of timers.values()) if (firesAt(timer) <= end && (!next || firesAt(timer) < firesAt(next))) next = timer;
        if (next) {
          port2.postMessage(0);
          skip(Math.min(Math.max(firesAt(next) - uptime(), 0), finalSkipped - skipped));
          fire(next);
          return;
        }
        skip(finalSkipped - skipped);
        shortestDelay = 0;
        timers.forEach((timer) => setRealTimer(timer, Math.ceil(timer.due - uptime())));
        port1.close();
        resolve();
      };
      port2.postMessage(0);
    });
  }

  scope.addEventListener('web-tester-clock', (/** @type {CustomEvent} */ { detail }) => {
    if (detail.skipMs) detail.done = moveOn(detail.skipMs);
    else offset = detail.offsetMs;
  }, true);
})();
