import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cases } from '../support/cases.mjs';
import { Project } from '../support/project.mjs';
import { freePort } from '../support/server.mjs';

const NOISY = `<link rel=icon href=/favicon.ico><img src=/missing.png><div class=wide style="width:2000px">Wide</div><script>
  console.error('Bad %s', 'prop', { id: 7 });
  fetch('/soft');
  fetch('/fine');
  fetch('/reset').catch(() => {});
  const late = Promise.reject(new Error('handled later'));
  setTimeout(() => late.catch(() => {}), 100);
  </script>`;
const NOISY_ROUTES = { '/soft': { error: { message: 'out of stock' } }, '/fine': { error: null, errors: [], ok: true }, '/reset': (request) => request.socket.destroy() };
const kinds = (findings) => findings.map(({ kind }) => kind);

cases([
  {
    name: 'a pass is two short lines',
    html: '<h1>Hello</h1>',
    expect: ['text=Hello'],
    check: ({ stdout, stderr, dir }) => {
      assert.match(stdout, /^PASS \/: 0 steps, 1 expectation \(\d+\.\d s\)\n[^\n]+\n$/);
      assert.ok(stdout.endsWith(`${dir}/report.html\n`) && stdout.length <= 240);
      assert.equal(stderr, '');
    },
  },
  {
    name: 'lesser trouble only warns',
    html: NOISY,
    routes: NOISY_ROUTES,
    output: [/GET \/soft answered 200 with an error: out of stock/, /404 from GET \/missing\.png/, /console error: Bad prop \{id: 7\}/, /2008 px wide in a 1280 px viewport; div\.wide/],
    check: ({ result }) => assert.deepEqual([kinds(result.warnings), result.pageErrors], [['error-bodies', 'http-4xx', 'failed-requests', 'console-errors', 'overflow'], []]),
  },
  {
    name: '--fail-on adds kinds, and --allow excuses them',
    html: NOISY,
    routes: NOISY_ROUTES,
    flags: ['--fail-on', '4xx,error-bodies', '--fail-on', 'console-errors', '--allow', 'console-errors=Bad prop', '--allow', 'overflow'],
    status: 1,
    result: { verdictTriggers: ['1 4xx response(s)', '1 error body(ies)'] },
    check: ({ result }) => assert.deepEqual(kinds(result.warnings), ['failed-requests']),
  },
  {
    name: 'late throws, rejections and 5xx replies of any request fail the run',
    html: `<script src="/reply?status=500"></script><button onclick="Promise.reject('no quota'); setTimeout(() => { const timer = setInterval(() => { clearInterval(timer); null.x; }, 300); }, 700);
      fetch('http://localhost:' + location.port + '/reply?status=503').catch(() => {}); fetch('/api?status=502')">Go</button>`,
    routes: { '/api': { error: 'database is down' } },
    steps: ['click:button'],
    status: 1,
    output: [/^1\. step 1 click:button threw no quota$/m, /^2\. step 1 click:button threw TypeError/m, /502 from GET \/api\?status=502\n {3}database is down/],
    result: { verdictTriggers: ['2 uncaught page error(s)', '3 5xx response(s)'], steps: [{ ok: true, pageErrors: [{ message: 'no quota' }, { stack: /^TypeError(?![^]*web-tester:)/ }] }] },
  },
  {
    name: 'a 4xx document fails at the end of its redirects, and --fail-on none clears that',
    routes: { '/': (request, response) => response.writeHead(302, { location: '/reply?status=404&body=' }).end() },
    status: 1,
    result: { status: 404, problems: [{ kind: 'document-4xx' }], finalUrl: /status=404/, network: { count: 2, failedCount: 1, entries: [{ status: 302 }, { status: 404 }] } },
    check: async (run, { project }) => assert.equal((await project.run(['inspect', '/', '--quick', '--fail-on', 'none'])).status, 0),
  },
  {
    name: 'a page that cannot be reached by a click fails, whatever --fail-on says',
    html: '<a href=/reset>Go</a>',
    routes: NOISY_ROUTES,
    steps: ['click:a'],
    flags: ['--fail-on', 'none'],
    status: 1,
    result: { problems: [{ kind: 'unreachable', message: /cannot load .*\/reset/ }], steps: [{ ok: false }] },
  },
  {
    name: 'mocks answer later requests, and their failures fail nothing',
    html: `<h1>Shop</h1><script>const get = (url, init) => fetch(url, init).then(async (reply) => reply.status + await reply.text(), () => 'down');</script>`,
    files: { 'cart.json': '[1]' },
    steps: ['mock:/api/*=500', 'mock:**/cart=cart.json', 'mock:/api/down?x=1=abort',
      "eval:await Promise.all([get('/api/a?q'), get('http://localhost:' + location.port + '/v2/cart', { method: 'PUT' }), get('/api/down?x=1'), get('/reply')])"],
    result: { warnings: [], steps: { 3: { evalResult: ['500{}', '200[1]', 'down', '200ok'] } } },
  },
  {
    name: 'a flood of lines neither buries the throw nor swells the output',
    html: `<script>console.log('x'.repeat(3e6), '\\ud83c', '\\0'); for (let n = 0; n < 11000; n++) n % 100 ? console.log(n) : console.error('\\x1b[31mrow', n);
      throw new Error('the last row has no id');</script>`,
    status: 1,
    output: /^FAIL.*\n1\. the page threw Error: the last row has no id/,
    check({ stdout, result }) {
      assert.ok(Buffer.byteLength(stdout) <= 1600 && !stdout.includes('\x1b'), stdout);
      assert.deepEqual(result.console.totals, { log: 10891, error: 110 });
      assert.equal(result.console.entries.length, 10000);
      assert.equal(result.console.entries.filter(({ type }) => type === 'error').length, 110);
    },
  },
  {
    name: '--deep keeps bodies, rejections and the variables at a throw that a framework reports later',
    html: `<script>
      function pay(cart) { const userId = 42; return cart.owner.id + userId; }
      try { JSON.parse('{'); } catch {}
      try { pay({ items: 3 }); } catch (error) { reportError(error); }
      fetch('/reply?body=pong', { method: 'POST', body: 'ping' }).then(() => { debugger; throw new Error('lost'); });
      </script>`,
    flags: ['--deep'],
    status: 1,
    output: /variables: cart=\{items: 3\}, userId=42/,
    result: {
      deepErrors: [{ functionName: 'pay', location: /:2:\d+$/, scopes: [{ type: 'local', vars: { userId: '42' } }] }, { reason: 'Error: lost' }, undefined],
      unhandledRejections: ['Error: lost'],
      network: { entries: [{ responseBody: /<script>/ }, { requestBody: 'ping', responseBody: 'pong' }] },
    },
  },
]);

test('no server is a failure that names the URL and where it came from', async (t) => {
  const origin = `http://127.0.0.1:${await freePort()}`;
  const project = new Project(t, { '.env': `WEB_TESTER_BASE_URL=${origin}\n` });
  const run = await project.run(['inspect', '/cart', '--fail-on', 'none', '--expect', 'no-text=Oops']);
  assert.equal(run.status, 1);
  assert.ok(run.stdout.includes(`1. cannot load ${origin}/cart: connection refused\n   the address is from WEB_TESTER_BASE_URL in .env`), run.stdout);
  assert.ok(project.exists(`${run.dir}/report.html`));
});
