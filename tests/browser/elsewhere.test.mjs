// Browsers that web-tester does not start: --cdp and --grid.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { until } from '../support/processes.mjs';
import { Project } from '../support/project.mjs';
import { freePort, serve } from '../support/server.mjs';

const PAGE = `<input type=file onchange="this.files[0].text().then((text) => this.after(text, this.files[0].type))">
  <a download=a.txt href="data:,down">Get</a><script>document.title = document.cookie || 'no cookie'; document.cookie = 'seen=1';</script>`;
const FLOW = ['inspect', '/', '--quick', '--step', 'upload:input=up.txt', '--step', 'download:a', '--expect', 'text=uploadedtext/plain', '--expect', 'title=no cookie'];
const needs = (program) => ({ timeout: 180000, skip: Boolean(spawnSync(program, ['--version']).error) && `${program} is not installed` });

/** Runs a program and its children until the test ends, and resolves once `url` answers. */
async function start(t, project, url, program, ...args) {
  const child = spawn(program, args, { detached: true, stdio: 'ignore', env: project.env });
  t.after(() => process.kill(-child.pid, 'SIGKILL'));
  await until(() => fetch(url).then((reply) => reply.ok, () => false));
}

test('--cdp uses contexts of its own, and leaves the user\'s tab alone', needs('chromium-headless-shell'), async (t) => {
  const site = await serve(t, { '/': PAGE });
  const port = await freePort();
  const debugging = `http://127.0.0.1:${port}`;
  const project = new Project(t, { 'up.txt': 'uploaded' }, { WEB_TESTER_BASE_URL: site.origin, WEB_TESTER_BROWSER: 'no-such-browser' });
  await start(t, project, `${debugging}/json/version`, 'chromium-headless-shell', '--no-sandbox', `--remote-debugging-port=${port}`, `${site.origin}/?mine`);
  const tabs = async () => (await (await fetch(`${debugging}/json/list`)).json()).map(({ id, url, title }) => ({ id, url, title }));
  await until(async () => (await tabs())[0]?.title === 'no cookie');
  const before = await tabs();

  const { webSocketDebuggerUrl } = await (await fetch(`${debugging}/json/version`)).json();
  for (const address of [debugging, webSocketDebuggerUrl]) {
    const run = await project.run([...FLOW, '--cdp', address]);
    assert.equal(run.status, 0, run.output);
    assert.equal(project.read(`${run.dir}/downloads/a.txt`), 'down');
  }
  await until(async () => (await tabs()).length === 1);
  assert.deepEqual(await tabs(), before);
});

test('an address with no browser is exit 3, and its token is not shown', async (t) => {
  const project = new Project(t);
  const port = await freePort();
  for (const args of [['--cdp', `ws://127.0.0.1:${port}/?token=t0ps3cret`], ['--cdp', `wss://127.0.0.1:${port}/`], ['--cdp', `127.0.0.1:${port}`], ['--grid', `http://me:t0ps3cret@127.0.0.1:${port}`]]) {
    const run = await project.run(['inspect', '/', ...args]);
    assert.equal(run.status, 3, run.output);
    assert.match(run.stderr, new RegExp(`no browser at the address of ${args[0]}`));
    assert.ok(!run.output.includes('t0ps3cret'));
  }
});

test("an address's user and password reach its own WebSocket, and no other", async (t) => {
  const seen = [];
  const version = (request, response) => response.end(JSON.stringify({ webSocketDebuggerUrl: `ws://${request.query.get('socket')}/devtools` }));
  const sites = [await serve(t, { '/json/version': version }), await serve(t, {})];
  for (const { server } of sites) {
    server.on('upgrade', (request, socket) => {
      seen.push(request.headers.authorization);
      socket.end('HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n');
    });
  }
  const [own, other] = sites.map(({ origin }) => new URL(origin).host);
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: sites[0].origin });
  for (const address of [`ws://me:t0p%40s3cret@${own}/`, `http://me:t0p%40s3cret@${own}?socket=${own}`, `http://me:t0p%40s3cret@${own}?socket=${other}`]) {
    const run = await project.run(['inspect', '/', '--cdp', address]);
    assert.equal(run.status, 3, run.output);
    assert.doesNotMatch(run.output, /s3cret/);
  }
  const basic = `Basic ${btoa('me:t0p@s3cret')}`;
  assert.deepEqual(seen, [basic, basic, undefined]);
});

test('--grid takes a session for each worker, and releases each, on Ctrl-C too', needs('chromedriver'), async (t) => {
  const port = await freePort();
  const driver = `http://127.0.0.1:${port}`;
  const sessions = { made: [], released: [] };
  // Stands for a grid in front of the driver, and offers se:cdp for every other session.
  const relay = async (request, response) => {
    const reply = await (await fetch(driver + request.url.replace('/wd/hub', ''), { method: request.method, body: request.body || undefined })).json();
    if (request.method === 'DELETE') sessions.released.push(request.url.split('/').at(-1));
    const { sessionId, capabilities } = reply.value ?? {};
    if (sessionId) {
      routes[`/wd/hub/session/${sessionId}`] = relay;
      if (sessions.made.push(sessionId) % 2 === 0) {
        const version = await fetch(`http://${capabilities['goog:chromeOptions'].debuggerAddress.replace('localhost', '127.0.0.1')}/json/version`);
        reply.value.capabilities = { 'se:cdp': (await version.json()).webSocketDebuggerUrl };
      }
    }
    response.end(JSON.stringify(reply));
  };
  const routes = { '/': PAGE, '/wd/hub/session': relay };
  const site = await serve(t, routes);
  const project = new Project(t, { 'up.txt': 'uploaded' }, { WEB_TESTER_BASE_URL: site.origin });
  await start(t, project, `${driver}/status`, 'chromedriver', `--port=${port}`);
  const grid = ['--grid', `${site.origin}/wd/hub`];

  const run = await project.run([...FLOW, ...grid]);
  assert.equal(run.status, 0, run.output);
  assert.deepEqual([sessions.made.length, sessions.released], [1, sessions.made]);

  const sweep = project.start(['sweep', '/hang?1', '/hang?2', '/hang?3', '--concurrency', '2', ...grid]);
  await until(() => site.requests.filter(({ url }) => url.startsWith('/hang')).length === 2);
  sweep.kill('SIGINT');
  assert.equal((await sweep.done).status, 130);
  assert.deepEqual([sessions.made.length, sessions.released.sort()], [3, sessions.made.sort()]);
});
