// Commands leave the app's data and the user's files as they were, and never wait for good.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { Repository } from '../support/git.mjs';
import { Project } from '../support/project.mjs';
import { freePort, serve } from '../support/server.mjs';
import { sendMail } from '../support/team-app.mjs';

async function setUp(t, routes, files = {}, config = {}) {
  const site = await serve(t, routes);
  const project = new Project(t, { '.web-tester/config.json': { baseUrl: site.origin, ...config }, ...files });
  async function run(status, ...args) {
    const done = await project.run(args);
    assert.equal(done.status, status, done.output);
    return done;
  }
  return { site, project, run };
}

test('map, --crawl and health open only links that look like pages', async (t) => {
  const { site, project } = await setUp(t, {
    '/': `<a href=/x/1?_wpnonce=ab>One</a> <a href=/x/2>Reset database</a> <a href=/x/3/refund>Three</a> <a href=/x/4 title=Ban>!</a>
      <a href=/pricing>Pricing</a> <a href=/pricing>Buy now</a> <a href=/terms>Refund policy</a> <a href=/go>Five</a>`,
    '/go': (_, response) => response.writeHead(302, { location: '/x/5/ban' }).end(),
    '/pricing': 'Prices',
    '/terms': 'Terms',
  });
  for (const command of [['map', '--no-screenshots'], ['sweep', '--crawl'], ['health', '/', '--viewport', '1280x800']]) {
    await project.run(command);
    const opened = new Set(site.requests.splice(0).map(({ url }) => url).filter((url) => /^\/(x|pricing|terms)/.test(url)));
    assert.deepEqual([...opened].sort(), ['/pricing', '/terms'], command[0]);
  }
});

test('--all runs journeys in subfolders, and names the drafts and files that it leaves out', async (t) => {
  const { run } = await setUp(t, { '/': 'Hi' }, {
    '.web-tester/journeys/shop/pay.json': { url: '/', expectations: ['text=Paid'] },
    '.web-tester/journeys/form.json': { url: '/', groups: ['draft'] },
    '.web-tester/journeys/cart.jsonc': '{}',
    '.web-tester/journeys/replays/pay.json': {},
    '.env': 'EXPECT_TIMEOUT_MS=100\n',
  });
  const suite = JSON.parse((await run(1, 'journey', '--all', '--json')).stdout);
  assert.deepEqual(suite.entries.map(({ name }) => name), ['shop/pay']);
  assert.deepEqual(suite.warnings.map(({ message }) => message.split(': ')[1]), ['cart.jsonc', 'form']);
});

test("a learned journey runs for a server's file, but not for a function that it never ran", async (t) => {
  const repo = new Repository(t, {
    'site/index.html': '<p>Hi</p><script src=app.js></script>',
    'site/app.js': 'function used() {\n  return 1;\n}\nfunction unused() {\n  return 2;\n}\nused();\n',
    '.web-tester/journeys/home.json': { url: '/' },
  });
  const picked = async () => JSON.parse((await repo.run(['impact', '--plan-only', '--json'])).stdout).plan.checks.flatMap(({ reasons }) => reasons);
  assert.equal((await repo.run(['journey', '--all', '--serve', 'site'])).status, 0);
  repo.edit('site/app.js', 'return 2', 'return 3');
  assert.deepEqual(await picked(), []);
  repo.write({ 'server.py': 'x' });
  assert.deepEqual(await picked(), ['nothing is known to cover server.py']);
});

test('--save-journey replaces a journey for another URL only with --force', async (t) => {
  const path = '.web-tester/journeys/pay.json';
  const { site, project, run } = await setUp(t, { '/': 'Hi', '/cart': 'Cart' }, { [path]: { url: '/cart' } });
  assert.match((await run(2, 'inspect', '/', '--quick', '--save-journey', 'pay')).stderr, /is a journey for \/cart; .* --force/);
  assert.deepEqual(project.json(path), { url: '/cart' });
  await run(0, 'inspect', `${site.origin}/cart`, '--quick', '--save-journey', 'pay');
  await run(0, 'inspect', '/', '--quick', '--save-journey', 'pay', '--force');
  assert.equal(project.json(path).url, '/');
});

test('a login in IndexedDB is saved, masked, and follows a rotation', async (t) => {
  const page = (script) => `<body>Wait<script>
    const open = indexedDB.open('auth', 3);
    open.onupgradeneeded = () => open.result.createObjectStore('users', { keyPath: 'id' }).createIndex('byName', 'name');
    open.onsuccess = () => { const users = open.result.transaction('users', 'readwrite').objectStore('users'); ${script} };</script>`;
  const { project, run } = await setUp(t, {
    '/put': page(`users.put({ id: 1, name: 'ann', token: 'private-token-value-' + location.search.slice(1), since: new Date(5), key: new Uint8Array([7]) });
      users.transaction.oncomplete = () => document.body.append('Done');`),
    '/': page(`users.index('byName').get('ann').onsuccess = ({ target: { result: user } }) => {
      console.log(user.token);
      document.body.append([' Hello', user.token.at(-1), user.since.getTime(), user.key[0]].join(' ')); };`),
  });
  await run(0, 'inspect', '/put?a', '--quick', '--expect', 'js=document.body.innerText.includes("Done")', '--save-session');
  await run(0, 'inspect', '/', '--quick', '--expect', 'text=Hello a 5 7');
  await run(0, 'inspect', '/put?b', '--quick', '--expect', 'js=document.body.innerText.includes("Done")');
  await run(0, 'sweep', '/', '/?again', '--concurrency', '1', '--expect', 'text=Hello b 5 7');
  assert.deepEqual([...project.grep('private-token-value-a'), ...project.grep('private-token-value-b')], []);
});

/** Starts a command that holds the mail port, and goes on to sign in as admin once `release` is called. */
async function holdMailPort(t) {
  const smtpPort = await freePort();
  let arrive;
  const arrived = new Promise((resolve) => (arrive = resolve));
  const { project } = await setUp(t, {
    '/': (request, response) => response.end(request.headers.cookie ? 'Hello admin' : 'Stranger'),
    '/hold': (_, response) => arrive(response.end('Held')),
    '/login': (_, response) => sendMail(smtpPort, 'admin@example.test', 'Subject: Code\r\n\r\nYour code is 482913').then(() => response.setHeader('set-cookie', 'sid=1').end('Sent')),
  }, { '.web-tester/journeys/login.json': { url: '/login', steps: ['await-email:code --to admin@example.test'] } },
  { mail: { smtpPort }, accounts: { admin: { login: 'login', probe: { url: '/', expect: 'text=Hello admin' } } } });
  const holder = project.start(['inspect', '/hold', '--quick', '--step', 'await-email:--to me@example.test --deadline 120', '--step', 'sign-in-as:admin'], { env: { TURN_TIMEOUT_MS: '30000' } });
  await arrived;
  return { project, holder, release: () => sendMail(smtpPort, 'me@example.test', 'Subject: Go\r\n\r\nGo on.') };
}

test('a command that reads mail and then signs in does not deadlock with one whose login reads mail', { timeout: 90_000 }, async (t) => {
  const { project, holder, release } = await holdMailPort(t);
  const other = project.start(['inspect', '/', '--quick', '--account', 'admin', '--expect', 'text=Hello admin']);
  for (let said = ''; !said.includes('mail port');) said += await once(other.stderr, 'data');
  await release();
  for (const run of await Promise.all([holder.done, other.done])) assert.equal(run.status, 0, run.output);
});

test('a wait for the mail port ends, and says what it was for', async (t) => {
  const { project, holder } = await holdMailPort(t);
  const run = await project.run(['inspect', '/', '--quick', '--account', 'admin'], { env: { TURN_TIMEOUT_MS: '100' } });
  assert.equal(run.status, 3, run.output);
  assert.match(run.output, /did not finish with mail port \d+ within 100 ms/);
  holder.kill('SIGINT');
  await holder.done;
});

test('a wait for an account ends, and says what it was for', async (t) => {
  let arrive;
  const arrived = new Promise((resolve) => (arrive = resolve));
  const { project } = await setUp(t, { '/login': () => arrive() }, { '.web-tester/journeys/login.json': { url: '/login' } },
    { accounts: { admin: { login: 'login', probe: { url: '/', expect: 'text=Hello' } } } });
  const command = ['inspect', '/', '--quick', '--account', 'admin'];
  const holder = project.start(command);
  await arrived;
  const run = await project.run(command, { env: { TURN_TIMEOUT_MS: '100' } });
  assert.equal(run.status, 3, run.output);
  assert.match(run.output, /did not finish with the account admin within 100 ms/);
  holder.kill('SIGINT');
  await holder.done;
});
