// What the worktrees of one repository share: secrets, logins and what impact has learned.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

// OLD_WEB_TESTER names the binary of 0.1.0, which then does the storing itself.
const OLD = process.env.OLD_WEB_TESTER;

function setUp(t, files = {}) {
  const project = new Project(t, { '.web-tester/config.json': {}, ...files });
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start'], ['worktree', 'add', '../a'], ['worktree', 'add', '../b'], ['worktree', 'add', '../c']]) project.git(...args);
  async function run(cwd, args, { status = 0, ...options } = {}) {
    const done = await project.run(args, { cwd, ...options });
    assert.equal(done.status, status, done.output);
    return done;
  }
  return { project, run };
}

/** /enter?as=NAME signs in, and /who says what the cookie and the storage hold. */
const startApp = (t) => serve(t, {
  '/enter': (request, response) => response.setHeader('set-cookie', `sid=${request.query.get('as')}`).end(`In<script>localStorage.user = '${request.query.get('as')}'</script>`),
  '/public': (request, response) => response.setHeader('set-cookie', 'sid=anybody').end('Welcome'),
  '/who': (request, response) => response.end(`${request.headers.cookie} <script>document.write(localStorage.user)</script>`),
});
const signIn = (app, name) => ['inspect', `/enter?as=${name}`, '--quick', '--save-session', '--base-url', app.origin];
const expectUser = (app, name, ...more) => ['inspect', '/who', '--quick', '--base-url', app.origin, '--expect', `text=sid=${name} ${name}`, ...more];

async function storeAsFirstRelease(project, cwd, app, user, secrets) {
  if (OLD) {
    for (const [name, input] of Object.entries(secrets)) assert.equal((await project.run(['secret', 'set', name], { cwd, input, bin: OLD })).status, 0);
    if (user) assert.equal((await project.run(signIn(app, user), { cwd, bin: OLD })).status, 0);
    return;
  }
  const root = project.path(cwd);
  const store = join(project.home, '.web-tester/projects', `${basename(root)}-${createHash('sha256').update(root).digest('hex').slice(0, 12)}`);
  const cookie = { name: 'sid', value: user, domain: '127.0.0.1', path: '/', expires: -1, httpOnly: false, secure: false, sameSite: 'Lax' };
  project.write({ [`${store}/secrets.json`]: secrets });
  if (user) project.write({ [`${store}/logins/default.json`]: { cookies: [cookie], origins: [{ origin: app.origin, localStorage: [{ name: 'user', value: user }] }] } });
}

test('what 0.1.0 stored in each worktree is shared, and none loses a value of its own', async (t) => {
  const [{ project, run }, app] = [setUp(t), await startApp(t)];
  await storeAsFirstRelease(project, '.', app, null, { KEY: 'of-main' });
  await storeAsFirstRelease(project, '../a', app, 'ann', { KEY: 'of-ann', ONLY_A: 'just-a' });
  await storeAsFirstRelease(project, '../b', app, 'bob', { KEY: 'of-bob' });
  for (const [cwd, user, key] of [['../c', 'ann', 'of-main'], ['../b', 'bob', 'of-bob'], ['../a', 'ann', 'of-ann'], ['.', 'ann', 'of-main']]) {
    await run(cwd, expectUser(app, user, '--step', 'api:POST /reply ["{{secret.KEY}}", "{{secret.ONLY_A}}"]'));
    assert.deepEqual(JSON.parse(app.requests.findLast(({ method }) => method === 'POST').body), [key, 'just-a']);
  }
});

test('what 0.1.0 stored still works where it cannot be moved', async (t) => {
  const [{ project, run }, app] = [setUp(t), await startApp(t)];
  await storeAsFirstRelease(project, '.', app, 'max', { KEY: 'of-main' });
  await storeAsFirstRelease(project, '../a', app, 'ann', { KEY: 'of-ann' });
  // Root may write to a read-only folder, so the locks are made to fail in another way.
  const stores = join(project.home, '.web-tester/projects');
  for (const lock of fs.readdirSync(stores).flatMap((store) => ['secrets.lock', 'logins.lock'].map((name) => join(stores, store, name)))) {
    fs.rmSync(lock, { force: true });
    fs.mkdirSync(lock);
  }
  await run('../a', expectUser(app, 'ann', '--step', 'api:POST /reply ["{{secret.KEY}}"]'));
  assert.deepEqual(JSON.parse(app.requests.findLast(({ method }) => method === 'POST').body), ['of-ann']);
});

test("a guest's session from one worktree's server does not replace another's login", async (t) => {
  const [{ run }, first, second] = [setUp(t), await startApp(t), await startApp(t)];
  await run('../a', signIn(first, 'ann'));
  await run('../b', ['inspect', '/public', '--quick', '--base-url', second.origin]);
  await run('../a', expectUser(first, 'ann'));
});

for (const [owner, guest] of [['.', '../b'], ['../a', '../b'], ['../a', '.']]) {
  test(`nor does one in ${guest} replace what 0.1.0 saved in ${owner}`, async (t) => {
    const [{ project, run }, first, second] = [setUp(t), await startApp(t), await startApp(t)];
    await storeAsFirstRelease(project, owner, first, 'ann', {});
    await run(guest, ['inspect', '/public', '--quick', '--base-url', second.origin]);
    await run(owner, expectUser(first, 'ann'));
  });
}

test('nor does one from a server that is named in full, after the worktree that signed in has gone', async (t) => {
  const [{ project, run }, first, second] = [setUp(t), await startApp(t), await startApp(t)];
  project.env.WEB_TESTER_BASE_URL = first.origin;
  await run('../a', signIn(first, 'ann'));
  project.git('worktree', 'remove', '--force', '../a');
  await run('../b', ['inspect', `${second.origin}/public`, '--quick']);
  await run('.', expectUser(first, 'ann'));
});

test('a token that the same server renews in another worktree reaches the login of 0.1.0', async (t) => {
  const [{ project, run }, app] = [setUp(t), await startApp(t)];
  await storeAsFirstRelease(project, '../a', app, 'ann', {});
  await run('../b', ['inspect', '/public', '--quick', '--base-url', app.origin]);
  await run('../a', ['inspect', '/who', '--quick', '--base-url', app.origin, '--expect', 'text=sid=anybody ann']);
});

test('the projects of a monorepo stay apart, and a copy of a worktree gets nothing', async (t) => {
  const { project, run } = setUp(t, { 'shop/.web-tester/config.json': {}, 'blog/.web-tester/config.json': {} });
  await run('../a/shop', ['secret', 'set', 'SHOP_KEY'], { input: 'teapot' });
  fs.cpSync(project.path('../a'), project.path('../copy'), { recursive: true });
  for (const [cwd, sees] of Object.entries({ shop: true, '../b/shop': true, blog: false, '../a/blog': false, '../a': false, '../copy/shop': false })) {
    assert.equal((await run(cwd, ['secret', 'list'])).stdout.includes('SHOP_KEY'), sees, cwd);
  }
});

test('a login follows a worktree to its port, and signing in there costs no other its own', async (t) => {
  const [{ run }, first, second] = [setUp(t), await startApp(t), await startApp(t)];
  await run('../a', signIn(first, 'ann'));
  await run('../b', expectUser(second, 'ann'));
  await run('../b', signIn(second, 'bob'));
  await run('../b', expectUser(second, 'bob'));
  await run('../a', expectUser(first, 'ann'));
});

test('impact knows what another worktree learned on the same commit, and nothing from other code', async (t) => {
  const page = (name) => `<h1>Hi</h1><script src=${name}.js></script>`;
  const code = (value) => `function work() {\n  return ${value};\n}\nwork();\n`;
  const { project, run } = setUp(t, {
    'one.html': page('one'), 'two.html': page('two'), 'one.js': code(1), 'two.js': code(2),
    '.web-tester/journeys/one.json': { url: '/one.html' }, '.web-tester/journeys/two.json': { url: '/two.html' },
  });
  const picks = async (cwd) => (await run(cwd, ['impact', '--base', 'HEAD', '--plan-only'])).stdout.match(/^journey \w+/gm);
  await run('.', ['journey', '--all', '--serve', '.']);
  // In this worktree the first journey no longer runs one.js.
  project.write({ '../a/one.html': page('two'), '../a/two.html': page('one') });
  await run('../a', ['journey', '--all', '--serve', '.']);

  project.write({ '../b/one.js': code(3) });
  assert.deepEqual(await picks('../b'), ['journey one']);

  // On this commit both journeys run it.
  project.write({ '../c/two.html': page('one') });
  project.git('-C', '../c', 'commit', '-am', 'Share the script');
  project.write({ '../c/one.js': code(3) });
  assert.deepEqual(await picks('../c'), ['journey one', 'journey two']);
});
