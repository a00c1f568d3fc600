// Runs in the page's own world before its scripts, since only there can its timers and its
// framework be seen. The isolated world asks through events; nothing is added to the page's names.
(() => {
  // Work that keeps renewing itself for this long, with no input, is a clock or a poll.
  const PERIODIC_MS = 900;
  const PERIODIC_FRAMES_MS = 200;
  const STREAK_GAP_MS = 500;
  // A socket message this soon after input was sent for it, and its reply is worth a short wait.
  const INPUT_ECHO_MS = 1500;
  const REPLY_MS = 1000;
  const MORE_REPLIES_MS = 200;
  // A look-ahead gives timers that repeat this much real time, and all timers that much.
  const REPEATS_BUDGET_MS = 100;
  const AHEAD_BUDGET_MS = 2000;

  const { Map, Proxy, CustomEvent, Promise, MessageChannel, setTimeout } = window;
  const { apply, construct, ownKeys } = Reflect;
  const realNow = performance.now.bind(performance);
  let skew = 0;
  const now = () => realNow() + skew;
  const dispatch = window.dispatchEvent.bind(window);
  const sourceOf = Function.prototype.toString;

  /** @typedef {{ source: string, since: number, firedAt: number, periodic: boolean }} Streak */
  /** @typedef {{ due: number, delay: number, periodic: boolean, repeats?: boolean, callback?: Function, fire?: () => void }} Timer */
  /** @type {Map<string, Timer>} */
  const timers = new Map();
  /** @type {Map<string, Streak>} */
  const streaks = new Map();
  /** @type {Streak | null} */
  let running = null;
  let begun = 0;
  let ticks = 0;
  let unseenWork = false;
  let hadInput = false;
  let inputAt = -Infinity;
  let isAhead = false;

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
      /** @type {Timer} */
      const timer = { due: now() + delay, delay, periodic: streak?.periodic ?? !hadInput, repeats, callback };
      /** @this {any} @param {any[]} given */
      const run = function (...given) {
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
      /** @this {any} @param {any[]} given */
      values[0] = function (...given) {
        return isAhead && timer.fire ? undefined : apply(run, this, given);
      };
      if (kind === 'timer') timer.fire = () => apply(run, window, values.slice(2));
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
      inputAt = now();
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
    if (isAhead) distrust('names');
    return use(call, self, values);
  };
  for (const [type, names] of Object.entries(UNSEEN)) for (const name of names) wrap(scope[type]?.prototype, name, noted(apply));
  for (const name of ['instantiate', 'instantiateStreaming', 'compile', 'compileStreaming']) wrap(WebAssembly, name, noted(apply));
  wrap(AbortSignal, 'timeout', noted(apply));
  for (const name of ['RTCPeerConnection', 'BroadcastChannel', 'AudioContext']) {
    if (scope[name]) scope[name] = new Proxy(scope[name], { construct: noted(construct) });
  }

  // Only a profile shows these marks, yet the browser sends all its metrics with each of them, and
  // React's development build makes one for every component that it renders.
  wrap(console, 'timeStamp', () => {});

  // Chromium does not read an uncacheable body that the page ignores, so its request would never
  // end and its error message never be seen.
  wrap(window, 'fetch', (call, self, values) => (isAhead ? holdRequest(values[1]?.method ?? values[0]?.method) : apply(call, self, values)).then((/** @type {Response} */ reply) => {
    const { headers } = reply;
    const type = headers.get('content-type') ?? '';
    const ends = (/json/.test(type) || headers.has('content-length')) && !/stream|ndjson|jsonl/.test(type);
    if (ends && /no-store/.test(headers.get('cache-control') ?? '')) {
      reply.clone().body?.pipeTo(new WritableStream()).catch(() => {});
    }
    return reply;
  }));

  /** Waits for the reply as for a timer. @param {WebSocket} socket */
  function awaitReply(socket) {
    const key = `reply ${++begun}`;
    const end = () => timers.delete(key);
    timers.set(key, { due: now() + REPLY_MS, delay: REPLY_MS, periodic: false });
    setTimeout(end, REPLY_MS);
    // The first message may be only a receipt, or news that was on its way.
    socket.addEventListener('message', () => setTimeout(end, MORE_REPLIES_MS), { once: true });
  }

  wrap(WebSocket.prototype, 'send', (call, socket, values) => {
    if (isAhead) return distrust('slips');
    const isDevServers = socket.protocol === 'vite-hmr' || /\/_next\/(webpack-)?hmr/.test(socket.url);
    if (now() - inputAt < INPUT_ECHO_MS && !running?.periodic && !isDevServers) awaitReply(socket);
    return apply(call, socket, values);
  });

  // The look-ahead runs pending timers early, to see whether they throw. The page gets no answers
  // meanwhile, so the more it asks for, the fewer of its errors can be believed: at first any,
  // then only slips in the code, then only undefined names. main-crashes.js reports them.
  const TRUST = ['all', 'slips', 'names', 'nothing'];
  let doubt = 0;
  let isPolling = false;

  /** @param {string} trust */
  function distrust(trust) {
    doubt = Math.max(doubt, TRUST.indexOf(trust));
    dispatch(new CustomEvent('web-tester-trust', { detail: TRUST[doubt] }));
  }

  /** Later code may rely on what a first read brings, but a poll has been answered before. @param {string} [method] */
  function holdRequest(method = 'GET') {
    distrust(isPolling || method.toUpperCase() !== 'GET' ? 'slips' : 'names');
    return new Promise(() => {});
  }

  // The browser lets no HTTP request out during a look-ahead, but it would let these connect.
  for (const name of ['WebSocket', 'WebTransport']) {
    if (!scope[name]) continue;
    scope[name] = new Proxy(scope[name], {
      construct(type, values, target) {
        if (!isAhead) return construct(type, values, target);
        distrust('nothing');
        throw new Error('The page is cut off');
      },
    });
  }

  /** Keeps the page from reaching anything that outlasts it, and moves its clocks with `skew`. */
  function isolate() {
    const ignore = (/** @type {string} */ trust) => () => distrust(trust);
    const refuse = () => {
      distrust('nothing');
      throw new Error('The page is cut off');
    };
    wrap(XMLHttpRequest.prototype, 'send', () => void holdRequest());
    wrap(Navigator.prototype, 'sendBeacon', () => true);
    wrap(WebSocket.prototype, 'close', ignore('names'));
    wrap(scope.RTCDataChannel?.prototype, 'send', ignore('slips'));
    for (const type of ['Worker', 'ServiceWorker', 'BroadcastChannel']) wrap(scope[type]?.prototype, 'postMessage', ignore('names'));
    for (const name of ['open', 'close', 'print', 'confirm', 'prompt']) wrap(window, name, ignore('nothing'));
    wrap(window, 'alert', () => {});
    for (const name of ['add', 'put', 'delete', 'clear']) wrap(IDBObjectStore.prototype, name, refuse);
    wrap(IDBFactory.prototype, 'deleteDatabase', refuse);
    for (const name of ['set', 'delete']) wrap(scope.CookieStore?.prototype, name, refuse);
    for (const name of ['write', 'writeText']) wrap(scope.Clipboard?.prototype, name, refuse);
    const cookie = Reflect.getOwnPropertyDescriptor(Document.prototype, 'cookie');
    Reflect.defineProperty(Document.prototype, 'cookie', { ...cookie, set: ignore('names') });
    // Once the page means to leave, its other timers would never have run.
    scope.navigation?.addEventListener('navigate', (/** @type {any} */ event) => {
      if (event.destination.sameDocument) return;
      event.preventDefault();
      distrust('nothing');
    });
    new MutationObserver((records) => {
      const added = records.flatMap((record) => [...record.addedNodes]);
      if (added.some((node) => /^(SCRIPT|LINK|IFRAME)$/.test(node.nodeName))) distrust('nothing');
    }).observe(document, { childList: true, subtree: true });

    const dateNow = Date.now;
    Date.now = () => dateNow() + Math.round(skew);
    performance.now = now;
    scope.Date = new Proxy(Date, { construct: (type, values, target) => construct(type, values.length ? values : [Date.now()], target) });
  }

  /** Returns a function that puts local and session storage back, since a login may yet be saved. */
  function rememberStorage() {
    try {
      const stores = [localStorage, sessionStorage].map((store) => ({ store, items: Object.entries(store) }));
      return () => stores.forEach(({ store, items }) => {
        if (JSON.stringify(Object.entries(store)) === JSON.stringify(items)) return;
        store.clear();
        for (const [key, value] of items) store.setItem(key, value);
      });
    } catch {
      return () => {}; // A sandboxed frame has no storage.
    }
  }

  /** Runs work in a task of its own, where a throw is an uncaught error. @param {() => void} work */
  function inTask(work) {
    return new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => {
        port1.onmessage = () => resolve(port1.close());
        port2.postMessage(0);
        work();
      };
      port2.postMessage(0);
    });
  }

  /** @param {number} end @returns {Timer | undefined} */
  const nextTimer = (end) => [...timers.values()].filter(({ fire, due }) => fire && due <= end).sort((a, b) => a.due - b.due)[0];

  /** @param {number} ms @param {boolean} isWaiting A server, a worker or a frame may yet call off a timer. */
  async function lookAhead(ms, isWaiting) {
    const restoreStorage = rememberStorage();
    const began = realNow();
    const fired = new Set();
    isAhead = true;
    distrust(isWaiting ? 'slips' : 'all');
    try {
      isolate();
      for (let timer; (timer = nextTimer(began + ms)) && TRUST[doubt] !== 'nothing' && realNow() - began < AHEAD_BUDGET_MS;) {
        const { fire, due } = timer;
        const source = apply(sourceOf, timer.callback, []);
        if (fired.has(source) && timer.delay < 250 && realNow() - began > REPEATS_BUDGET_MS) {
          timer.due = Infinity;
          distrust('slips');
          continue;
        }
        fired.add(source);
        isPolling = Boolean(timer.repeats) || timer.periodic;
        skew = Math.max(skew, due - realNow());
        await inTask(fire);
        if (/\bimport\(/.test(source)) distrust('names');
      }
      // The last timer's rejections are announced in a later task.
      await new Promise((resolve) => setTimeout(resolve));
    } finally {
      distrust('nothing');
      restoreStorage();
      dispatch(new CustomEvent('web-tester-looked-ahead'));
    }
  }

  // Lets the isolated world read the text of a closed shadow root; see closedRoots in dom.js.
  const { Comment, FocusEvent } = window;
  wrap(Element.prototype, 'attachShadow', (call, self, values) => {
    const root = apply(call, self, values);
    if (root.mode !== 'closed') return root;
    const probe = new Comment();
    dispatch(new FocusEvent('web-tester-probe', { relatedTarget: probe }));
    root.append(probe);
    dispatch(new CustomEvent('web-tester-probe-placed'));
    probe.remove();
    return root;
  });

  /** The listeners that could take the wheel from the browser, by element. @type {WeakMap<object, Map<unknown, AbortSignal | undefined>>} */
  const wheelListeners = new WeakMap();
  wrap(EventTarget.prototype, 'addEventListener', (call, self, values) => {
    const [type, listener, options] = values;
    if (self && (type === 'wheel' || type === 'mousewheel') && !options?.passive) {
      wheelListeners.set(self, (wheelListeners.get(self) ?? new Map()).set(listener, options?.signal));
    }
    return apply(call, self, values);
  });
  wrap(EventTarget.prototype, 'removeEventListener', (call, self, values) => {
    if (values[0] === 'wheel' || values[0] === 'mousewheel') wheelListeners.get(self)?.delete(values[1]);
    return apply(call, self, values);
  });

  /** @param {any} element */
  function handlesWheel(element) {
    const listens = [...(wheelListeners.get(element)?.values() ?? [])].some((signal) => !signal?.aborted);
    return listens || Boolean(element.onwheel ?? element[reactKey(element, '__reactProps$')]?.onWheel);
  }

  /** @param {any} node @param {string} prefix */
  const reactKey = (node, prefix) => ownKeys(node).find((key) => typeof key === 'string' && key.startsWith(prefix));

  /** The server marks a Suspense boundary with comments. @param {Node} node */
  function isInBoundary(node) {
    let closed = 0;
    for (let before = apply(previousSiblingOf, node, []); before; before = apply(previousSiblingOf, before, [])) {
      if (before.nodeName !== '#comment') continue;
      if (before.nodeValue === '/$') closed++;
      else if (before.nodeValue?.startsWith('$') && closed-- === 0) return true;
    }
    return false;
  }

  // A form's field named "parentNode" hides the form's own.
  const parentNodeOf = Object.getOwnPropertyDescriptor(Node.prototype, 'parentNode').get;
  const previousSiblingOf = Object.getOwnPropertyDescriptor(Node.prototype, 'previousSibling').get;

  /** Whether server-rendered markup is still without its handlers. @param {any} element */
  function awaitsHydration(element) {
    for (let node = element, child = null; node; child = node, node = apply(parentNodeOf, node, []) ?? (node === document ? null : node.host)) {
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
  addEventListener('web-tester-wheel', (event) => answer(handlesWheel(event.composedPath()[0]) ? 'yes' : ''), true);
  addEventListener('web-tester-pending', (/** @type {any} */ event) => answer(nextTimer(now() + event.detail) ? 'yes' : ''), true);
  addEventListener('web-tester-look-ahead', (/** @type {any} */ event) => lookAhead(event.detail[0], event.detail[1]), true);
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
