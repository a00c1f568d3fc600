// Keeps back what the browser cannot hold for us: messages on sockets, and requests that outlive
// their page. It runs before the app in each page and worker, and does nothing until
// browser/guard.c sets webTesterGuard to 'all', or to 'remote' where loopback may be written to.
(() => {
  const scope = /** @type {any} */ (self);
  const { apply } = Reflect;
  const { parse, stringify } = JSON;
  const LOOPBACK = /^(localhost|.*\.localhost|127\.\d+\.\d+\.\d+|\[::1\])$/;
  // Engine.IO's heartbeats and handshake, and a bare word.
  const HEARTBEAT = /^([2356]|2probe|40(\/[\w/-]*,?)?|ping|pong|)$/i;
  let isLeaving = false;

  /** Whether it only keeps the connection alive, or asks a GraphQL server to read. @param {unknown} message */
  function onlyReads(message) {
    if (typeof message !== 'string') return false;
    if (HEARTBEAT.test(message)) return true;
    try {
      const { type, event = type, payload } = parse(message);
      if (/^(ping|pong|heartbeat|connection_init|complete)$/.test(event)) return type !== 'complete' || Object.keys(parse(message)).length === 2;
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

  /** @param {any} owner @param {string} name @param {(proceed: () => any, that: any, values: any[]) => any} instead */
  function wrap(owner, name, instead) {
    if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply: (call, that, values) => instead(() => apply(call, that, values), that, values) });
  }

  wrap(scope.WebSocket?.prototype, 'send', (proceed, socket, [message]) => {
    const isDevServers = socket.protocol === 'vite-hmr' || /\/_next\/(webpack-)?hmr/.test(socket.url);
    return isDevServers || onlyReads(message) || !stops('Socket', 'a message to', socket.url) ? proceed() : undefined;
  });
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
