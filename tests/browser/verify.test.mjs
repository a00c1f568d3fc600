// `verify` on a small site whose server gives the work tree's files, and logs what reaches it.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { Repository } from '../support/git.mjs';
import { serve } from '../support/server.mjs';

const page = (body, script) => `<!doctype html><link rel=stylesheet href=/site.css><nav><a href=/>Home</a> <a href=/about>About</a> <a href=/reports>Reports</a></nav>
<main>${body}</main>${script ? `<script src=/${script}></script>` : ''}`;

const SITE = {
  'site.css': '.card {\n  color: black;\n}\n.card:hover {\n  color: navy;\n}\n@media (max-width: 500px) and (prefers-color-scheme: dark) {\n  .card {\n    padding: 1px;\n  }\n}\n',
  'index.html': page('<h1>Desk</h1>'),
  'about.html': page('<p class=card>About us</p>'),
  'reports.html': page(`<button id=noise>Refresh</button> <button id=more>More</button>
<div id=panel hidden><button id=open>Breakdown</button><div id=inner hidden><button id=add>Add up</button></div></div><output></output>`, 'reports.js'),
  'reports.js': `const rows = [{ open: 2 }, { open: 3 }];
const output = document.querySelector('output');
function total() {
  const sum = rows.reduce((all, row) => all + row.open, 0);
  if (sum > 100) {
    return 'Too many';
  }
  return 'Total: ' + sum;
}
function unused() {
  return 'never';
}
noise.onclick = () => { output.textContent = 'Fresh'; };
more.onclick = () => { panel.hidden = false; };
document.getElementById('open').onclick = () => { inner.hidden = false; };
add.onclick = () => { output.textContent = total(); };
`,
};

/** Resolves to the repository, with `site`, `verify(...args)` and `writes()`. */
async function start(t, files = {}, routes = {}) {
  const all = { ...SITE, ...files };
  const served = Object.keys(all).filter((name) => !name.startsWith('.')).map((name) => [`/${name.replace(/(^index)?\.html$/, '')}`, (request, response) => response.end(repo.read(name))]);
  const site = await serve(t, { ...Object.fromEntries(served), ...routes });
  const repo = new Repository(t, all, { WEB_TESTER_BASE_URL: site.origin });
  const verify = async (...args) => {
    const run = await repo.run(['verify', '--budget', '600', ...args]);
    assert.ok(Buffer.byteLength(run.stdout) <= 1600, run.stdout);
    return { ...run, result: run.dir && repo.json(`${run.dir}/verify.json`) };
  };
  const writes = () => site.requests.filter(({ method }) => method !== 'GET').map(({ method, url }) => `${method} ${url}`);
  return Object.assign(repo, { site, verify, writes });
}

const STEPS = ['click:role=button[name="More"]', 'click:role=button[name="Breakdown"]', 'click:role=button[name="Add up"]'];

test('a crash three clicks deep is found, with its line and the shortest command', async (t) => {
  const repo = await start(t);
  repo.edit('reports.js', 'row.open', 'row.stats.open');
  const { status, stdout, result, dir } = await repo.verify();
  assert.equal(status, 1, stdout);
  assert.match(stdout, /^FAIL 1 problem.*\n1\. \/reports threw TypeError: Cannot read.*\n {3}reports\.js:4.*a line you changed\n.*\n {3}\S*web-tester inspect \/reports --step/);
  assert.deepEqual(result.faults[0].steps, STEPS);
  assert.ok(repo.exists(`${dir}/${result.faults[0].report}`));
  assert.equal((await repo.run(['inspect', '/reports', '--quick', ...STEPS.flatMap((step) => ['--step', step])])).status, 1);
  assert.equal((await repo.run(['runs', 'show', result.runId])).stdout.split('\n')[1], stdout.split('\n')[1]);
});

test('a harmless edit passes with its steps and its text, and an unrun branch warns', async (t) => {
  const repo = await start(t);
  repo.edit('reports.js', 'Total: ', 'In all: ');
  repo.edit('reports.js', 'Too many', 'A lot');
  const { status, stdout, result } = await repo.verify('--save-journey', 'sums');
  assert.equal(status, 0, stdout);
  assert.match(stdout, /^PASS 1 change reached, 1 of 2 changed lines ran[^]*shows: In all: 5\nwarning: changed line never ran: reports.js:6\n/);
  assert.deepEqual(result.reached.map(({ url, steps, box }) => [url, steps, box.width > 0]), [['/reports', STEPS, true]]);
  const { url, steps, expectations } = repo.json('.web-tester/journeys/sums.json');
  assert.deepEqual({ url, steps, expectations }, { url: '/reports', steps: STEPS, expectations: ['text=In all: 5'] });

  repo.edit('reports.js', 'A lot', 'Too many');
  const again = await repo.verify();
  assert.match(again.stdout, /^PASS .*1 known check passed/);
  assert.deepEqual([again.result.search.pages, again.result.search.controls], [0, 0]);
  repo.edit('reports.js', 'In all: ', 'Sum: ');
  assert.match((await repo.verify()).stdout, /^FAIL 1 problem.*\n1\. sums: expectation/);
});

for (const [what, edit, reason] of [
  ['a function that nothing calls', ['reports.js', "'never'", "'not ever'"], 'never ran'],
  ['an edit that lies wholly in an untaken branch', ['reports.js', 'Too many', 'A lot'], 'is in a branch that was never taken'],
  ['a crash that the app swallows', ['reports.js', 'const sum', "throw new Error('no');\n  const sum"], 'threw each time it ran, and the app caught that'],
  ['code that cannot be observed', ['main.go', 'one', 'two'], 'cannot be observed'],
]) {
  test(`${what} is unproven`, async (t) => {
    const repo = await start(t, { 'main.go': 'package one\n', 'reports.js': SITE['reports.js'].replace('output.textContent = total();', 'try { total(); } catch {}') });
    repo.edit(...edit);
    const { status, stdout, result } = await repo.verify('/reports');
    assert.equal(status, 4, stdout);
    assert.match(stdout, /^UNPROVEN 0 of 1 change reached/);
    assert.deepEqual([result.ok, result.unproven.map((each) => each.reason)], [false, [reason]]);
  });
}

test('no change, or one to docs, tests and comments, needs no browser', async (t) => {
  const repo = await start(t);
  const env = { WEB_TESTER_BROWSER: '/nonexistent' };
  assert.match((await repo.run(['verify'], { env })).stdout, /^nothing to verify: no changes since HEAD/);
  repo.write({ 'README.md': 'Hello\n', 'tests/helper.js': 'help();\n' });
  repo.edit('reports.js', 'function total', '// Adds them up.\nfunction total');
  const { status, stdout } = await repo.run(['verify'], { env });
  assert.deepEqual([status, stdout], [0, 'nothing to verify: only docs, tests or comments changed since HEAD\n']);
});

test('changed CSS gets the size, the scheme and the hover that it names', async (t) => {
  const repo = await start(t);
  repo.edit('site.css', 'navy', 'teal');
  repo.edit('site.css', '1px', '2px');
  const { status, stdout, result } = await repo.verify();
  assert.equal(status, 0, stdout);
  assert.match(result.reached[0].steps.at(-1), /^hover:/);
  assert.match(result.reached[1].rerun, /inspect \/about --step viewport:375x800 .*--color-scheme dark$/);
});

test('changed markup is reached where a page shows it', async (t) => {
  const repo = await start(t);
  repo.edit('about.html', 'About us', 'Who we are');
  assert.match((await repo.verify()).stdout, /^PASS .*\nreached about.html:2: \/about\n {3}shows: Who we are\n/);
});

test('a fault where no changed code ran is a warning', async (t) => {
  const repo = await start(t, { 'index.html': page('<h1>Desk</h1><script>missing()</script>') });
  repo.edit('reports.js', "'Fresh'", "'New'");
  const { status, stdout } = await repo.verify();
  assert.equal(status, 0, stdout);
  assert.match(stdout, /^warning: \/ threw ReferenceError: missing is not defined \(no changed code ran there\)/m);
});

test('a failing journey in quarantine proves nothing', async (t) => {
  const repo = await start(t, { '.web-tester/journeys/sums.json': { url: '/reports', steps: STEPS, quarantined: true } });
  repo.edit('reports.js', 'row.open', 'row.stats.open');
  assert.equal((await repo.verify()).status, 1);
});

test('a change that ran only on a page that is not found is unproven', async (t) => {
  const repo = await start(t, { 'index.html': '<a href=/gone>Gone</a>' }, { '/gone': (request, response) => response.writeHead(404).end('<button>Oh</button><script src=/gone.js></script>'), '/gone.js': (request, response) => response.end(repo.read('gone.js')) });
  repo.write({ 'gone.js': "document.title = 'Gone';\n", 'types.ts': 'export interface Row {\n  open: number;\n}\n' });
  const { status, stdout } = await repo.verify();
  assert.equal(status, 4, stdout);
  assert.match(stdout, /types.ts:1-3 cannot be observed[^]*^warning: 404 from GET \/gone, where changed code ran$/m);
});

const WRITERS = {
  'index.html': `<!doctype html><form method=post action=/form><input name=title required><button>Post it</button></form>
<a href="/orders/7/refund">Order 7</a> <a href=/bounce>Elsewhere</a>
<button id=all>Use them</button> <button id=labelled>Approve</button><script src=/writers.js></script>`,
  'writers.js': `const post = (url, body = 'x') => fetch(url, { method: 'POST', body });
const socket = new WebSocket('/socket');
const send = socket.send.bind(socket);
const worker = new Worker('/worker.js');
const shared = new SharedWorker('/worker.js');
navigator.serviceWorker.register('/worker.js');
const ways = {
  fetch: () => post('/fetch').then((reply) => reply.text()),
  xhr: () => { const request = new XMLHttpRequest(); request.open('DELETE', '/xhr'); request.send(); },
  beacon: () => navigator.sendBeacon('/beacon', 'x'),
  socket: () => ['write', '3', '{"type":"complete","id":3}'].forEach((message) => send(message)),
  handshake: () => new WebSocket('/items/8/delete'),
  feed: () => {
    const feed = new (class extends WebSocket {})('/feed');
    // The search waits for a request, but not for a socket.
    fetch('/until-heard');
    feed.onopen = () => feed.send('write');
    feed.addEventListener('message', ({ data }) => fetch('/heard?' + data + feed.readyState));
  },
  worker: () => worker.postMessage('/from-worker'),
  shared: () => shared.port.postMessage('/from-shared'),
  service: () => navigator.serviceWorker.ready.then(({ active }) => active.postMessage('/from-service')),
  command: () => fetch('/items/3/delete'),
  image: () => { new Image().src = '/items/4/delete'; },
  leave: () => addEventListener('pagehide', () => { navigator.sendBeacon('/left'); fetch('/left', { method: 'PUT', keepalive: true }); }),
  later: () => setTimeout(() => post('/later'), 1500),
  mutation: () => post('/mutation', JSON.stringify({ query: 'mutation { add { id } }' })),
  query: () => post('/query', JSON.stringify({ query: 'query Items { items { id } }' })),
  popup: () => window.open('/items/5/delete'),
};
all.onclick = () => Object.values(ways).forEach((way) => way());
labelled.onclick = () => [fetch('/labelled'), new socket.constructor('/labelled')];
function unused() {
  return 'never';
}
`,
  'worker.js': `const socket = new WebSocket('/socket');
onmessage = ({ data }) => { socket.send(data); new WebSocket('/items/9/delete'); fetch(data, { method: 'POST', body: 'x' }).catch(() => {}); };
onconnect = ({ ports: [port] }) => { port.onmessage = onmessage; };
`,
};

async function startWriters(t) {
  const replies = ['/form', '/fetch', '/xhr', '/beacon', '/from-worker', '/from-shared', '/from-service', '/labelled', '/left', '/later', '/mutation', '/query', '/orders/7/refund', ...[3, 4, 5, 6].map((id) => `/items/${id}/delete`)];
  let hear;
  const heard = new Promise((resolve) => (hear = resolve));
  const hearing = { '/heard': (request, response) => hear(response.end()), '/until-heard': (request, response) => void heard.then(() => response.end()) };
  const repo = await start(t, WRITERS, { ...hearing, ...Object.fromEntries(replies.map((path) => [path, 'Done'])), '/bounce': (request, response) => response.writeHead(302, { location: '/items/6/delete' }).end() });
  const messages = [];
  repo.site.server.on('upgrade', (request, socket) => {
    const accept = createHash('sha1').update(`${request.headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`).digest('base64');
    socket.write(`HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`);
    repo.site.requests.push({ method: 'GET', url: request.url });
    if (request.url === '/feed') socket.write('\x81\x04news', 'latin1');
    socket.on('data', (frame) => ((frame[0] & 15) === 8 ? socket.end() : messages.push(frame))).on('error', () => {});
    t.after(() => socket.destroy());
  });
  repo.edit('writers.js', "'never'", "'not ever'");
  const commands = () => repo.site.requests.map(({ url }) => url).filter((url) => /delete|refund|labelled/.test(url));
  return Object.assign(repo, { messages, commands });
}

test('no write leaves the browser, however it is sent, and its echoes are no fault', async (t) => {
  const repo = await startWriters(t);
  const { status, stdout, result } = await repo.verify();
  assert.equal(status, 4, stdout);
  for (const name of ['Post it', 'Use them', 'Approve']) assert.ok(JSON.stringify(result.search.tried).includes(name), name);
  assert.deepEqual([[...new Set(repo.writes())], repo.commands(), repo.messages], [['POST /query'], [], []]);
  assert.ok(repo.site.requests.some(({ url }) => url === '/heard?news1'), 'a socket that only reads works');
  assert.deepEqual(result.warnings, []);
  assert.match(stdout, /^try: --writes would let/m);
});

test('with --writes those same writes arrive', async (t) => {
  const repo = await startWriters(t);
  repo.write({ 'writers.js': WRITERS['writers.js'].replace('(way) => way()', '(way) => void way()') });
  assert.equal((await repo.verify('--writes')).status, 0);
  const expected = ['DELETE /xhr', 'POST /beacon', 'POST /fetch', 'POST /from-service', 'POST /from-shared', 'POST /from-worker', 'POST /mutation'];
  assert.deepEqual(expected.filter((write) => !repo.writes().includes(write)), []);
  assert.ok(repo.messages.length > 0 && [3, 8].every((id) => repo.commands().includes(`/items/${id}/delete`)));
});

test('code behind a write is unproven until writes are allowed, after a reset', async (t) => {
  const repo = await start(t, {
    'index.html': page('<form><label>Title <input name=title required></label><button>Keep it</button></form>', 'form.js'),
    'form.js': `document.forms[0].onsubmit = async (event) => {
  event.preventDefault();
  const reply = await fetch('/reply', { method: 'POST', body: event.target.title.value });
  document.title = reply.status;
};
`,
    '.web-tester/config.json': {},
  });
  repo.edit('form.js', 'reply.status', 'reply.data.status');
  const stopped = await repo.verify();
  assert.equal(stopped.status, 4, stopped.stdout);
  assert.match(stopped.stdout, /^try: --writes would let POST \/reply through/m);
  assert.deepEqual(repo.writes(), []);

  repo.write({ '.web-tester/config.json': { app: { disposable: true, reset: 'echo >> .web-tester/resets' } } });
  assert.match((await repo.verify()).stdout, /^FAIL .*\n.*TypeError.*\n {3}form.js:4/);
  assert.equal(repo.read('.web-tester/resets'), '\n');
});

test('--writes is refused for another machine', async (t) => {
  const repo = await start(t);
  repo.edit('reports.js', 'Total', 'Sum');
  const { status, stderr } = await repo.run(['verify', '--writes', '--base-url', 'https://shop.invalid'], { env: { WEB_TESTER_BROWSER: '/nonexistent' } });
  assert.equal(status, 2);
  assert.match(stderr, /--writes is only for an app on this machine/);
});
