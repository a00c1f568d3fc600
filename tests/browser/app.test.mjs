import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Project } from '../support/project.mjs';
import { freePort, serve } from '../support/server.mjs';

const SERVER = `
require('fs').appendFileSync('starts', 'x');
require('http').createServer((request, response) => {
  if (request.url === '/die') process.exit(7);
  if (request.url === '/order') {
    console.error('\\x1b[31mError: no table "orders" for ' + process.env.DB_KEY + '\\x1b[0m');
    console.error('    at query (/app/node_modules/db/index.js:1:1)\\n    at save (/app/orders.js:12:3)');
    response.statusCode = 500;
  }
  if (request.url === '/') console.log('served the home page');
  response.setHeader('content-type', 'text/html');
  response.end('<button onclick="fetch(\\'/order\\', { method: \\'POST\\' })">Order</button>');
}).listen(process.env.PORT, '127.0.0.1', () => console.log('ready'));`;

async function setUp(t, app = {}) {
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  // In the background, the server is a grandchild that only a signal to the group reaches.
  const command = `'${process.execPath}' server.cjs & wait $!`;
  const env = { PORT: String(port), DB_KEY: '{{secret.KEY}}' };
  const config = { app: { command, url: `${origin}/health`, cwd: 'web', env, ...app } };
  const listens = () => {
    const socket = net.connect(port, '127.0.0.1');
    return once(socket, 'connect').then(() => Boolean(socket.destroy()), () => false);
  };
  return { project: new Project(t, { '.web-tester/config.json': config, 'web/server.cjs': SERVER }, { KEY: 'db-key-9' }), origin, listens };
}

/** A page that tells when it is asked for, and answers when told to. */
async function gate(t) {
  let arrive;
  const asked = new Promise((resolve) => (arrive = resolve));
  const { origin } = await serve(t, { '/': (request, response) => arrive(() => response.end('Open')) });
  return { step: `goto:${origin}/`, asked };
}

test("the app is started, a failed step shows its lines, and the app's group is stopped", async (t) => {
  const { project, listens } = await setUp(t);
  const run = await project.run(['inspect', '/', '--quick', '--step', 'click:button']);
  assert.equal(run.status, 1, run.output);
  assert.match(run.stdout, /500.*\n(.*\n)? +app: Error: no table "orders" for •••\n +app: at save \(\/app\/orders.js:12:3\)\npicture: /);
  assert.match(project.read(join(run.dir, 'app.log')), /^ready\nserved the home page\nError: no table/);
  assert.deepEqual([await listens(), project.grep('db-key-9'), project.grep('db-key-9', project.home)], [false, [], []]);
});

test('commands at once share one app, which stays until the last is done, and none waits for another', async (t) => {
  const { project, origin, listens } = await setUp(t);
  const [one, two] = [await gate(t), await gate(t)];
  const owner = project.start(['inspect', '/', '--quick', '--step', one.step]);
  const releaseOwner = await one.asked;
  const guest = project.start(['inspect', '/', '--quick', '--step', two.step, '--step', `goto:${origin}/`]);
  const releaseGuest = await two.asked;
  releaseOwner();
  await owner.done;
  assert.equal((await project.run(['inspect', '/', '--quick'])).status, 0);
  releaseGuest();
  const runs = await Promise.all([owner.done, guest.done]);
  assert.deepEqual(runs.map(({ status }) => status), [0, 0], runs[1].output);
  assert.match(project.read(join(runs[1].dir, 'app.log')), /served the home page/);
  assert.deepEqual([project.read('web/starts'), await listens()], ['x', false]);
});

test('the app ends even if web-tester is killed', { timeout: 120_000 }, async (t) => {
  const { project, listens } = await setUp(t);
  const { step, asked } = await gate(t);
  const child = project.start(['inspect', '/', '--quick', '--step', step]);
  await asked;
  assert.ok(await listens());
  child.kill('SIGKILL');
  while (await listens()) await sleep(20, null, { signal: t.signal });
});

test('a server that already answers is left alone', async (t) => {
  const { origin } = await serve(t, { '/': 'Up' });
  const { project } = await setUp(t, { url: origin });
  assert.equal((await project.run(['inspect', '/', '--quick', '--expect', 'text=Up'])).status, 0);
  assert.ok(!project.exists('web/starts'));
});

for (const [name, app, path, message] of [
  ['ends at once', { command: 'echo "no such module $DB_KEY"; exit 4' }, '/', /exited with status 4; its last lines:\nno such module •••/],
  ['never answers', { command: 'cat', timeoutMs: 100 }, '/', /did not answer at http.* within 0.1 s/],
  ['dies during the run', {}, '/die', /exited with status 7/],
]) {
  test(`an app that ${name} is exit 3`, async (t) => {
    const { project } = await setUp(t, app);
    const run = await project.run(['inspect', path, '--quick']);
    assert.equal(run.status, 3, run.output);
    assert.match(run.output, message);
  });
}
