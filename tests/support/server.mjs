// A loopback server for test pages. It answers as 127.0.0.1 and as localhost, which are different
// sites to a browser. Any URL takes ?delay=MS and ?status=N; /reply answers ?body=TEXT, and /hang
// never answers.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { extname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const TYPES = {
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.json': 'application/json',
  '.xml': 'application/xml',
  '.svg': 'image/svg+xml',
  '.txt': 'text/plain',
};

const BUILT_IN = {
  '/reply': (request, response) => response.end(request.query.get('body') ?? 'ok'),
  '/hang': () => {},
};

/**
 * Serves routes until test `t` ends. A route is a body, an object to send as JSON, or a function
 * of (request, response), where the request also has `query` and `body`.
 * Resolves to { origin, otherOrigin, port, requests, server }.
 */
export async function serve(t, routes) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://127.0.0.1');
    const chunks = await request.toArray().catch(() => []);
    requests.push(Object.assign(request, { query: searchParams, body: Buffer.concat(chunks).toString() }));
    if (searchParams.has('delay')) await sleep(Number(searchParams.get('delay')));

    const route = routes[pathname] ?? BUILT_IN[pathname];
    const isJson = route?.constructor === Object || Array.isArray(route);
    const type = TYPES[isJson ? '.json' : extname(pathname)] ?? 'text/html';
    response.statusCode = route === undefined ? 404 : Number(searchParams.get('status') ?? 200);
    response.setHeader('content-type', `${type}; charset=utf-8`);
    response.setHeader('cache-control', 'no-store');
    if (typeof route === 'function') route(request, response);
    else response.end(isJson ? JSON.stringify(route) : (route ?? 'Not found'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  const { port } = server.address();
  return { origin: `http://127.0.0.1:${port}`, otherOrigin: `http://localhost:${port}`, port, requests, server };
}

/** A loopback port that was free just now. */
export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
