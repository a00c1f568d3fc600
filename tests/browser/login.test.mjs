import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { test } from 'node:test';
import { Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

const PASSWORD = 'right-horse-7';
const signIn = (user, password) => [`fill:[name=user]=${user}`, `fill:[name=password]=${password}`, 'click:button'];
const flags = (steps) => steps.flatMap((step) => ['--step', step]);

/** A site whose sessions live on the server. `attempts` lists who tried to sign in. */
async function setUp(t, files = {}, config = {}) {
  const sessions = new Map();
  const attempts = [];
  const idOf = (request) => request.headers.cookie?.match(/sid=([^;]+)/)?.[1];
  const redirect = (response, location, cookie) => response.writeHead(303, { location, ...(cookie && { 'set-cookie': cookie }) }).end();
  function open(response, user) {
    const id = randomUUID();
    sessions.set(id, user);
    redirect(response, '/', `sid=${id}; HttpOnly; Path=/`);
  }
  const { origin } = await serve(t, {
    '/': (request, response) => (sessions.has(idOf(request)) ? response.end(`Hello ${sessions.get(idOf(request))}`) : redirect(response, '/login')),
    '/login': (request, response) => {
      if (sessions.has(idOf(request))) return redirect(response, '/');
      if (request.method === 'GET') return response.end('<form method=post><input name=user><input name=password type=password><button>Go</button></form>');
      const form = new URLSearchParams(request.body);
      attempts.push(form.get('user'));
      return form.get('password') === PASSWORD ? open(response, form.get('user')) : response.writeHead(401).end('Wrong password');
    },
    '/rotate': (request, response) => {
      const user = sessions.get(idOf(request));
      sessions.delete(idOf(request));
      open(response, user);
    },
    '/forget': (request, response) => redirect(response, '/login', 'sid=; Max-Age=0; Path=/'),
    '/logout': (request, response) => {
      sessions.delete(idOf(request));
      redirect(response, '/login');
    },
  });
  const project = new Project(t, { '.web-tester/config.json': { baseUrl: origin, ...config }, ...files }, { PW: PASSWORD });
  async function run(status, ...args) {
    const done = await project.run([...args, '--quick']);
    assert.equal(done.status, status, done.output);
    return done;
  }
  return { project, run, sessions, attempts };
}

test('a saved login follows a rotation, and survives a failure and a logout', async (t) => {
  const { project, run, sessions } = await setUp(t);
  await run(0, 'inspect', '/login', ...flags([...signIn('ann', PASSWORD), 'eval:localStorage.theme = "dark"']), '--save-session', '--save-journey', 'login');
  const [path] = project.grep('"cookies"', project.home);
  assert.equal(fs.statSync(path).mode & 0o777, 0o600);
  assert.deepEqual(project.json(path).origins[0].localStorage, [{ name: 'theme', value: 'dark' }]);

  await run(0, 'inspect', '/rotate', '--expect', 'text=Hello ann', '--expect', 'js=localStorage.theme === "dark"');
  const [id] = sessions.keys();
  const rotated = project.read(path);
  assert.equal(project.json(path).cookies[0].value, id);
  await run(1, 'inspect', '/login', '--no-session', ...flags(signIn('bob', 'wrong-one-1')), '--save-session');
  assert.match((await run(0, 'inspect', '/forget', '--storage', '--allow', 'wrong-page')).stdout, /warning: it ended on a sign-in page/);
  assert.equal(project.read(path), rotated);

  // The journey starts signed out, though the saved login still works.
  await run(0, 'journey', 'login', '--session', 'state.json', '--save-session');
  assert.equal(project.read(path), rotated);
  sessions.delete(id);
  await run(0, 'inspect', '/', '--session', 'state.json', '--expect', 'text=Hello ann');
  assert.deepEqual([...project.grep(PASSWORD), ...project.grep(id)], []);
});

test('a login in local storage outlives the port of --serve', async (t) => {
  const { run } = await setUp(t, { 'site/index.html': '<h1>Static</h1>' });
  await run(0, 'inspect', '/', '--serve', 'site', '--step', 'eval:localStorage.token = "t"', '--save-session');
  await run(0, 'inspect', '/', '--serve', 'site', '--expect', 'js=localStorage.token === "t"');
});

function withAccount(journeys) {
  const all = { login: { url: '/login', steps: signIn('ann', '{{secret.PW}}') }, ...journeys };
  const files = Object.entries(all).map(([name, journey]) => [`.web-tester/journeys/${name}.json`, journey]);
  return [Object.fromEntries(files), { accounts: { ann: { login: 'login', probe: { url: '/', expect: 'text=Hello ann' } } } }];
}
const GREETED = { url: '/', expectations: ['text=Hello ann'] };

test('an account signs in once for a suite, and again when its probe fails', async (t) => {
  const { project, run, attempts } = await setUp(t, ...withAccount({ a: GREETED, b: GREETED, out: { url: '/logout', account: 'ann' }, z: { ...GREETED, account: 'ann' } }));
  await run(0, 'journey', 'a', 'b', '--account', 'ann', '--concurrency', '2');
  assert.deepEqual(attempts, ['ann']);
  await run(0, 'journey', 'out', 'z');
  const swept = await project.run(['sweep', '/?1', '/?2', '--account', 'ann', '--expect', 'text=Hello ann']);
  assert.deepEqual([swept.status, attempts], [0, ['ann', 'ann']], swept.output);
  assert.deepEqual(project.grep(PASSWORD), []);
});

test('a refused login fails its journeys with the cause, and is tried once', async (t) => {
  const { project, run, attempts } = await setUp(t, ...withAccount({ a: { url: '/' }, b: { url: '/' } }));
  project.env.PW = 'wrong-one-1';
  const { stdout } = await run(1, 'journey', 'a', 'b', '--account', 'ann');
  assert.match(stdout, /could not sign in as ann: in journey login, .*401/);
  assert.deepEqual([attempts, project.grep('"cookies"', project.home)], [['ann'], []]);
});
