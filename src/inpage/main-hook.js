// Runs in the page's own world before its scripts, since only there can its timers and its
// framework be seen. The isolated world asks through events; nothing is added to the page's names.
(() => {
  // Work that keeps renewing itself for this long, with no input, is a clock or a poll.
  const PERIODIC_MS = 900;
  const PERIODIC_FRAMES_MS = 200;
  const STREAK_GAP_MS = 500;

  const { Map, Proxy, CustomEvent } = window;
  const { apply, construct, ownKeys } = Reflect;
  const now = performance.now.bind(performance);
  const dispatch = window.dispatchEvent.bind(window);
  const sourceOf = Function.prototype.toString;

  /** @typedef {{ source: string, since: number, firedAt: number, periodic: boolean }} Streak */
  /** @type {Map<string, { due: number, delay: number, periodic: boolean }>} */
  const timers = new Map();
  /** @type {Map<string, Streak>} */
  const streaks = new Map();
  /** @type {Streak | null} */
  let running = null;
  let begun = 0;
  let ticks = 0;
  let unseenWork = false;
  let hadInput = false;

  /** @param {any} owner @param {string} name @param {(call: Function, self: any, values: any[]) => any} around */
  function wrap(owner, name, around) {
    if (typeof owner?.[name] === 'function') owner[name] = new Proxy(owner[name], { apply: around });
  }

  /** @param {Function} callback @param {number} delay @param {number} patience */
  function joinStreak(callback, delay, patience) {
    const text = apply(sourceOf, callback, []);
    const source = `${text.length} ${text.slice(0, 40)}`;
    const key = `${delay} ${source}`;
    // A clock that corrects its drift asks for another delay each time.
    let streak = running?.source === source ? running : streaks.get(key);
    if (!streak || (streak !== running && streak.firedAt && now() - streak.firedAt > STREAK_GAP_MS + delay)) {
      streak = { source, since: now(), firedAt: 0, periodic: false };
    }
    if (streaks.size > 1000) streaks.clear();
    streaks.set(key, streak);
    streak.periodic ||= streak.firedAt > 0 && now() - streak.since >= patience;
    return streak;
  }

  /** @param {string} set @param {string[]} clears @param {string} kind */
  function watchTimers(set, clears, kind) {
    wrap(window, set, (call, self, values) => {
      const callback = values[0];
      if (typeof callback !== 'function') {
        unseenWork = true;
        return apply(call, self, values);
      }
      const repeats = set === 'setInterval';
      const delay = kind === 'timer' ? Math.max(Number(values[1]) || 0, 0) : 0;
      const streak = repeats ? null : joinStreak(callback, delay, kind === 'timer' ? PERIODIC_MS : PERIODIC_FRAMES_MS);
      // An interval that answers input is awaited once, since it may be a timeout in disguise.
      const timer = { due: now() + delay, delay, periodic: streak?.periodic ?? !hadInput };
      /** @this {any} @param {any[]} given */
      values[0] = function (...given) {
        if (streak) {
          timers.delete(kind + id);
          streak.firedAt = now();
        }
        timer.due = now() + delay;
        timer.periodic = true;
        ticks++;
        running = streak;
        const result = apply(callback, this, given);
        running = null;
        return result;
      };
      const id = apply(call, self, values);
      timers.set(kind + id, timer);
      if (!streak?.periodic) begun++;
      return id;
    });
    for (const clear of clears) {
      wrap(window, clear, (call, self, values) => {
        timers.delete(kind + values[0]);
        return apply(call, self, values);
      });
    }
  }

  watchTimers('setTimeout', ['clearTimeout', 'clearInterval'], 'timer');
  watchTimers('setInterval', [], 'timer');
  watchTimers('requestAnimationFrame', ['cancelAnimationFrame'], 'frame');
  watchTimers('requestIdleCallback', ['cancelIdleCallback'], 'idle');

  for (const type of ['pointerdown', 'keydown', 'input']) {
    addEventListener(type, () => {
      running = null;
      hadInput = true;
      streaks.forEach((streak, key) => streak.periodic || streaks.delete(key));
    }, true);
  }

  // A page that uses any of these can change at a time that nothing here shows.
  const scope = /** @type {any} */ (window);
  const UNSEEN = {
    IDBFactory: ['open'], SubtleCrypto: ['deriveKey', 'deriveBits', 'generateKey'], LockManager: ['request'],
    Geolocation: ['getCurrentPosition', 'watchPosition'], MediaDevices: ['getUserMedia'], Scheduler: ['postTask'],
    Clipboard: ['writeText', 'write'], CredentialsContainer: ['get', 'create'], StorageManager: ['getDirectory'],
    SpeechSynthesis: ['speak'],
  };
  /** @param {Function} use @returns {(call: any, self: any, values: any) => any} */
  const noted = (use) => (call, self, values) => {
    unseenWork = true;
    begun++;
    return use(call, self, values);
  };
  for (const [type, names] of Object.entries(UNSEEN)) for (const name of names) wrap(scope[type]?.prototype, name, noted(apply));
  for (const name of ['instantiate', 'instantiateStreaming', 'compile', 'compileStreaming']) wrap(WebAssembly, name, noted(apply));
  wrap(AbortSignal, 'timeout', noted(apply));
  for (const name of ['RTCPeerConnection', 'BroadcastChannel', 'AudioContext']) {
    if (scope[name]) scope[name] = new Proxy(scope[name], { construct: noted(construct) });
  }

  // Chromium does not read an uncacheable body that the page ignores, so its request would never
  // end and its error message never be seen.
  wrap(window, 'fetch', (call, self, values) => apply(call, self, values).then((/** @type {Response} */ reply) => {
    const { headers } = reply;
    const type = headers.get('content-type') ?? '';
    const ends = (/json/.test(type) || headers.has('content-length')) && !/stream|ndjson|jsonl/.test(type);
    if (ends && /no-store/.test(headers.get('cache-control') ?? '')) {
      reply.clone().body?.pipeTo(new WritableStream()).catch(() => {});
    }
    return reply;
  }));

  /** @param {any} node @param {string} prefix */
  const reactKey = (node, prefix) => ownKeys(node).find((key) => typeof key === 'string' && key.startsWith(prefix));

  /** The server marks a Suspense boundary with comments. @param {Node} node */
  function isInBoundary(node) {
    let closed = 0;
    for (let before = node.previousSibling; before; before = before.previousSibling) {
      if (before.nodeName !== '#comment') continue;
      if (before.nodeValue === '/$') closed++;
      else if (before.nodeValue?.startsWith('$') && closed-- === 0) return true;
    }
    return false;
  }

  /** Whether server-rendered markup is still without its handlers. @param {any} element */
  function awaitsHydration(element) {
    for (let node = element, child = null; node; child = node, node = node.parentNode ?? node.host) {
      if (reactKey(node, '__reactProps$')) return Boolean(child) && isInBoundary(child);
      const root = reactKey(node, '__reactContainer$');
      if (root) return Boolean(node[root]?.stateNode?.current?.memoizedState?.isDehydrated) || (Boolean(child) && isInBoundary(child));
      if (node._reactRootContainer || node.__vue_app__) return false;
      if (node.localName === 'astro-island') return node.hasAttribute('ssr');
      if (node.id === '__next' || node.id === '___gatsby' || node.id === '__nuxt') return true;
    }
    return Boolean(scope.__next_f || scope.__remixContext || scope.__reactRouterContext);
  }

  /** @param {string} text */
  const answer = (text) => dispatch(new CustomEvent('web-tester-answer', { detail: text }));

  addEventListener('web-tester-hydration', (event) => answer(String(awaitsHydration(event.composedPath()[0]))), true);
  addEventListener('web-tester-timers', (event) => {
    let awaited = Infinity;
    let any = Infinity;
    timers.forEach(({ due, delay, periodic }) => {
      const left = Math.max(due - now(), 0);
      any = Math.min(any, left);
      if (!periodic && delay <= /** @type {CustomEvent} */ (event).detail) awaited = Math.min(awaited, left);
    });
    answer(`${awaited} ${unseenWork ? 0 : any} ${begun} ${ticks}`);
  }, true);
})();
