// One page of a sweep must not change the next, not even by taking the browser down.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

// Reports what earlier pages left in this origin, then leaves all of it again.
const LITTER = `
const opened = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
async function litter() {
  const found = {
    cookies: document.cookie,
    local: JSON.stringify(localStorage),
    session: JSON.stringify(sessionStorage),
    databases: (await indexedDB.databases()).length,
    caches: (await caches.keys()).length,
    workers: (await navigator.serviceWorker.getRegistrations()).length,
    controlled: Boolean(navigator.serviceWorker.controller),
    name: window.name,
  };
  await fetch('/found', { method: 'POST', body: JSON.stringify(found) });
  document.cookie = 'script=1';
  localStorage.left = localStorage.token = sessionStorage.left = window.name = 'left';
  addEventListener('pagehide', () => (localStorage.late = sessionStorage.late = document.cookie = 'late=1'));
  await opened(indexedDB.open('left'));
  await caches.open('left');
  await navigator.serviceWorker.register('/worker.js');
  await navigator.serviceWorker.ready;
}`;

function litteringRoutes() {
  return {
    '/litter.js': LITTER,
    '/worker.js': 'self.onactivate = (event) => event.waitUntil(clients.claim()); self.onfetch = () => {};',
    '/found': (request, response) => response.setHeader('set-cookie', 'server=1; HttpOnly').end(),
    '/page': '<!doctype html><body><script src=/litter.js></script><script>litter().then(() => document.body.append("littered"))</script>',
  };
}

const CLEAN = { cookies: '', local: '{}', session: '{}', databases: 0, caches: 0, workers: 0, controlled: false, name: '' };
const findings = (site) => site.requests.filter(({ url }) => url === '/found').map(({ body, headers }) => ({ ...JSON.parse(body), sent: headers.cookie }));

test('no cookie, storage, database or service worker passes from one URL to the next', async (t) => {
  const site = await serve(t, {
    ...litteringRoutes(),
    '/away': (request, response) => response.writeHead(302, { location: `${site.otherOrigin}/page` }).end(),
  });
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin });
  const urls = ['/page?1', '/page?2', '/away', '/page?3', `${site.otherOrigin}/page?4`, '/page?4#a', '/page?4#b'];
  const run = await project.run(['sweep', ...urls, '--concurrency', '1', '--expect', 'text=littered']);
  assert.equal(run.status, 0, run.output);
  assert.deepEqual(findings(site), urls.map(() => ({ ...CLEAN, sent: undefined })));
});

test('every URL starts with the saved login as it was saved, side by side too', async (t) => {
  const site = await serve(t, litteringRoutes());
  const login = {
    cookies: [{ name: 'user', value: 'ada', domain: '127.0.0.1', path: '/', expires: -1, httpOnly: true, secure: false, sameSite: 'Lax' }],
    origins: [{ origin: site.origin, localStorage: [{ name: 'token', value: 'saved' }] }],
  };
  const project = new Project(t, { 'login.json': login }, { WEB_TESTER_BASE_URL: site.origin });
  const urls = [1, 2, 3, 4, 5].map((number) => `/page?${number}`);
  const run = await project.run(['sweep', ...urls, '--concurrency', '2', '--session', 'login.json', '--expect', 'text=littered']);
  assert.equal(run.status, 0, run.output);
  assert.deepEqual(findings(site), urls.map(() => ({ ...CLEAN, local: '{"token":"saved"}', sent: 'user=ada' })));
});

/** The { pid, args } of every process below `pid`. */
function descendants(pid) {
  const all = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' }).trim().split('\n')
    .map((line) => line.match(/(\d+)\s+(\d+)\s(.*)/)).map(([, id, parent, args]) => ({ pid: Number(id), parent: Number(parent), args }));
  const below = (top) => all.filter(({ parent }) => parent === top).flatMap((child) => [child, ...below(child.pid)]);
  return below(pid);
}

/** Sweeps four pages, and calls `strike` with the sweep's process while the second waits for a script. */
async function sweepAndStrike(t, strike) {
  const site = await serve(t, {
    '/fine': '<!doctype html><h1>Fine</h1>',
    '/victim': '<!doctype html><h1>Fine</h1><script src=/now.js></script>',
    '/now.js': () => strike(child),
  });
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin });
  const child = project.start(['sweep', '/fine?1', '/victim', '/fine?2', '/fine?3', '--concurrency', '1', '--pack', 'has-h1', '--json']);
  const run = await child.done;
  const json = JSON.parse(run.stdout);
  return { status: run.status, outcomes: json.entries.map(({ outcome }) => outcome), problem: json.entries[1].problems?.[0]?.message };
}

const kill = (chosen) => (child) => descendants(child.pid).filter(({ args }) => chosen(args)).forEach(({ pid }) => process.kill(pid, 'SIGKILL'));

test('a sweep goes on after a renderer is killed', async (t) => {
  const { status, outcomes, problem } = await sweepAndStrike(t, kill((args) => args.includes('--type=renderer')));
  assert.deepEqual([status, outcomes], [1, ['passed', 'failed', 'passed', 'passed']]);
  assert.match(problem, /crash/);
});

test('a sweep goes on after its browser is killed', async (t) => {
  const { status, outcomes, problem } = await sweepAndStrike(t, kill((args) => args.includes('--remote-debugging-pipe') && !args.includes('--type=')));
  assert.deepEqual([status, outcomes], [3, ['passed', 'failed', 'passed', 'passed']]);
  assert.match(problem, /browser/);
});

test('Ctrl-C keeps what was checked, and passes nothing else', async (t) => {
  const { status, outcomes } = await sweepAndStrike(t, (child) => child.kill('SIGINT'));
  assert.deepEqual([status, outcomes], [130, ['passed', 'skipped', 'skipped', 'skipped']]);
});
