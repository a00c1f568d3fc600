// Keeps back what the browser cannot hold for us: sockets, their messages, and requests that outlive
// their page. It runs before the app in each page and worker, and does nothing until
// browser/guard.c sets webTesterGuard to 'all', or to 'remote' where loopback may be written to.
(() => {
  const scope = /** @type {any} */ (self);
  const { apply, construct, defineProperty } = Reflect;
  const { parse, stringify } = JSON;
  const LOOPBACK = /^(localhost|.*\.localhost|127\.\d+\.\d+\.\d+|\[::1\])$/;
  // Elsewhere, such a number may well be a record's id.
  const ENGINE_IO_HEARTBEAT = /^([2356]|2probe|40(\/[\w/-]*,?)?)$/;
  const SOCKET_EVENTS = ['open', 'message', 'error', 'close'];
  let isLeaving = false;

  /** Whether it only keeps the connection alive, or asks a GraphQL server to read. @param {unknown} message @param {WebSocket} socket */
  function onlyReads(message, socket) {
    if (typeof message !== 'string') return false;
    if (/^(ping|pong|)$/i.test(message) || (/[?&]EIO=/.test(socket.url) && ENGINE_IO_HEARTBEAT.test(message))) return true;
    try {
      const { type, event = type, payload } = parse(message);
      if ([type ?? event, event].every((name) => /^(ping|pong|heartbeat|connection_init)$/.test(name))) return true;
      // It ends a subscription there, but elsewhere it may finish a task.
      if (type === 'complete') return socket.protocol.startsWith('graphql');
      return /^(subscribe|start)$/.test(type) && /^\s*(\{|query\b|subscription\b|fragment\b)/.test(payload.query) && !/\bmutation\b/.test(payload.query);
    } catch {
      return false;
    }
  }

  /** Whether it must stay here, of which the tool is then told. @param {string} type @param {string} method @param {unknown} address */
  function stops(type, method, address) {
    if (!scope.webTesterGuard) return false;
    const url = URL.parse(String(address), location.href);
    if (scope.webTesterGuard === 'remote' && LOOPBACK.test(url?.hostname ?? '')) return false;
    scope.webTesterStopped?.(stringify({ type, method, url: url?.href ?? '' }));
    return true;
  }

  /** @param {any} owner @param {string} name @param {(proceed: () => any, that: any, values: any[], call: Function) => any} instead */
  function wrap(owner, name, instead) {
    if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply: (call, that, values) => instead(() => apply(call, that, values), that, values, call) });
  }

  /** @param {unknown} url @param {unknown} protocols */
  const isDevServers = (url, protocols) => /^vite-(hmr|ping)$/.test(String(protocols)) || /\/_next\/(webpack-)?hmr/.test(String(url));

  // Opening a socket is a GET that the browser cannot hold either. So the page gets a stand-in,
  // which is still connecting until the tool has allowed the address.
  /** @type {WeakMap<object, { socket?: WebSocket, readyState: number }>} */
  const standIns = new WeakMap();
  /** What opens each socket that has been asked about, by the number of its question. @type {(() => void)[]} */
  const openers = [];
  scope.webTesterOpenSocket = (/** @type {number} */ question) => openers[question]?.();

  /** @param {URL} url @param {Function} kind WebSocket, or a class that extends it @param {() => WebSocket} open */
  function holdSocket(url, kind, open) {
    const standIn = construct(EventTarget, [], kind);
    /** @type {any} */
    const state = { url: url.href.replace(/^http/, 'ws'), readyState: 0, protocol: '', extensions: '', bufferedAmount: 0, binaryType: 'blob' };
    for (const name of Object.keys(state)) {
      defineProperty(standIn, name, { configurable: true, get: () => (state.socket ?? state)[name], set: (value) => name === 'binaryType' && ((state.socket ?? state)[name] = value) });
    }
    for (const type of SOCKET_EVENTS) {
      defineProperty(standIn, `on${type}`, { configurable: true, writable: true, value: null });
      standIn.addEventListener(type, (/** @type {Event} */ event) => standIn[`on${type}`]?.(event));
    }
    standIns.set(standIn, state);
    const question = openers.push(() => {
      delete openers[question];
      if (state.readyState !== 0) return;
      state.socket = Object.assign(open(), { binaryType: state.binaryType });
      for (const type of SOCKET_EVENTS) state.socket.addEventListener(type, (/** @type {any} */ event) => standIn.dispatchEvent(new event.constructor(type, event)));
    }) - 1;
    scope.webTesterStopped?.(stringify({ type: 'Fetch', method: 'GET', url: url.href.replace(/^ws/, 'http'), question }));
    return standIn;
  }

  for (const name of ['send', 'close']) {
    wrap(scope.WebSocket?.prototype, name, (proceed, that, values, call) => {
      const state = standIns.get(that);
      const socket = state ? state.socket : that;
      if (socket) {
        const passes = name === 'close' || isDevServers(socket.url, socket.protocol) || onlyReads(values[0], socket) || !stops('Socket', 'a message to', socket.url);
        return passes ? apply(call, socket, values) : undefined;
      }
      if (state.readyState !== 0) return undefined;
      if (name === 'send') throw new DOMException("Failed to execute 'send' on 'WebSocket': Still in CONNECTING state.", 'InvalidStateError');
      state.readyState = 3;
      return void setTimeout(() => that.dispatchEvent(new CloseEvent('close', { code: 1006 })));
    });
  }
  if (scope.WebSocket) {
    scope.WebSocket = scope.WebSocket.prototype.constructor = new Proxy(scope.WebSocket, {
      construct(Socket, values, kind) {
        const url = scope.webTesterGuard && values.length && URL.parse(String(values[0]), scope.document?.baseURI ?? location.href);
        // The browser itself refuses what is no socket's address.
        const isHeld = url && /^(ws|http)s?:$/.test(url.protocol) && !isDevServers(url, values[1]);
        return isHeld ? holdSocket(url, kind, () => construct(Socket, [url.href, ...values.slice(1)])) : construct(Socket, values, kind);
      },
    });
  }
  wrap(scope.RTCDataChannel?.prototype, 'send', (proceed) => (stops('Socket', 'a message to', 'peer:') ? undefined : proceed()));
  wrap(scope.Navigator?.prototype, 'sendBeacon', (proceed, _, [url]) => stops('Ping', 'POST', url) || proceed());
  wrap(scope, 'fetch', (proceed, _, [request, options]) => {
    const outlives = isLeaving || (options?.keepalive ?? request?.keepalive);
    const method = String(options?.method ?? request?.method ?? 'GET').toUpperCase();
    return outlives && method !== 'GET' && stops('Ping', method, request?.url ?? request) ? new Promise(() => {}) : proceed();
  });
  scope.addEventListener?.('pagehide', () => (isLeaving = true), true);
  scope.addEventListener?.('pageshow', () => (isLeaving = false), true);

  // What these send cannot be held, and apps do without them in browsers that lack them.
  for (const name of ['WebSocketStream', 'WebTransport', 'fetchLater']) delete scope[name];
})();
