// What goes wrong around a run must give no false pass, no hang and nothing left behind.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { cases } from '../support/cases.mjs';
import { browserProcesses, until, untilGone } from '../support/processes.mjs';
import { BIN, Project } from '../support/project.mjs';
import { freePort, serve } from '../support/server.mjs';

const LIMIT = { timeout: 120000 };

/** Starts a run with video, and resolves once it is in a step that would last an hour. */
async function startStuckRun(t) {
  const site = await serve(t, { '/': '<button onclick="fetch(`/reply?clicked`); setInterval(() => {}, 500)">Go</button>' });
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin, STEP_TIMEOUT_MS: '3600000' });
  const child = project.start(['inspect', '/', '--step', 'click:button', '--step', 'wait:text=Never', '--step', 'click:button', '--expect', 'no-text=Oops']);
  await until(() => project.exists('.web-tester/runs') && project.grep('JFIF').some((path) => path.endsWith('01-click.jpg')));
  return { project, child, browser: browserProcesses(child) };
}

async function assertWoundUp({ project, child, browser }, status, output) {
  const run = await child.done;
  assert.equal(run.status, status, run.output);
  assert.match(run.stdout, output);
  assert.deepEqual([run.result.ok, run.result.steps.map(({ ok }) => ok), run.result.expectations[0].ok], [false, [true, false, false], false]);
  assert.ok(project.exists(`${run.dir}/report.html`) && project.exists(`${run.dir}/${run.result.video}`));
  await untilGone(browser);
  assert.deepEqual(fs.readdirSync(project.tmp), []);
}

for (const signal of ['SIGINT', 'SIGTERM']) {
  test(`${signal} still leaves a result, a video and a report`, LIMIT, async (t) => {
    const stuck = await startStuckRun(t);
    stuck.child.kill(signal);
    await assertWoundUp(stuck, 130, /^FAIL \/: interrupted/);
  });
}

test('a browser that is killed in mid-step is exit 3, with evidence', LIMIT, async (t) => {
  const stuck = await startStuckRun(t);
  process.kill(-stuck.browser[0].group, 'SIGKILL');
  await assertWoundUp(stuck, 3, /^FAIL \/: 1 problem.*\n1\. .*the browser .* ended unexpectedly/);
});

test('a renderer that is killed in mid-step fails the run', LIMIT, async (t) => {
  const stuck = await startStuckRun(t);
  for (const { pid, args } of stuck.browser) if (args.includes('--type=renderer')) process.kill(pid, 'SIGKILL');
  await assertWoundUp(stuck, 1, /^FAIL \/: 1 problem.*\n1\. .*crashed or was killed/);
});

test('after SIGKILL the browser ends by itself, and the next run clears its profile', LIMIT, async (t) => {
  const { project, child, browser } = await startStuckRun(t);
  child.kill('SIGKILL');
  await Promise.all([child.done, untilGone(browser)]);
  assert.equal(fs.readdirSync(project.tmp).length, 1);
  assert.equal((await project.run(['inspect', '/', '--quick'])).status, 0);
  assert.deepEqual(fs.readdirSync(project.tmp), []);
});

test('eight commands at once in one project get eight folders', LIMIT, async (t) => {
  const site = await serve(t, { '/': 'Hello' });
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin });
  const runs = await Promise.all(Array.from({ length: 8 }, () => project.run(['inspect', '/', '--quick', '--expect', 'text=Hello', '--save-journey', 'hello', '--save-session'])));
  assert.deepEqual(runs.map(({ status }) => status), Array(8).fill(0), runs.map(({ output }) => output).join(''));
  assert.equal(new Set(runs.map(({ dir }) => dir)).size, 8);
  assert.deepEqual(project.json('.web-tester/journeys/hello.json').expectations, ['text=Hello']);
});

cases([
  {
    name: 'a server that hangs fails the run within its limit',
    url: '/hang',
    env: { GOTO_TIMEOUT_MS: '700' },
    status: 1,
    output: /got no answer from http:.*\/hang within 700 ms/,
  },
  {
    name: 'a server that resets in the middle of a document fails the run',
    routes: { '/': (request, response) => response.writeHead(200, { 'content-length': 9000 }).write('<h1>Half</h1>'.padEnd(2000), () => request.socket.destroy()) },
    expect: ['text=Half'],
    status: 1,
    result: { problems: [{ kind: 'unreachable' }] },
  },
]);

const inMountSpace = (script, options) => spawnSync('unshare', ['--map-root-user', '--mount', 'sh', '-c', script], { encoding: 'utf8', ...options });
const CAN_MOUNT = { skip: inMountSpace('mount -t tmpfs none /mnt').status !== 0 && 'this system allows no private mount' };

for (const [name, mount, message] of [['a full disk', 'size=16k', /No space left/], ['a read-only project', 'ro', /Read-only/]]) {
  test(`${name} is exit 3, not a pass`, CAN_MOUNT, (t) => {
    const project = new Project(t, { 'page.html': 'Hello', '.web-tester/keep': '' });
    const run = inMountSpace(`mount -t tmpfs -o ${mount} none .web-tester && exec "$BIN" inspect page.html`, { cwd: project.dir, env: { ...project.env, BIN } });
    assert.equal(run.status, 3, run.stdout + run.stderr);
    assert.match(run.stdout + run.stderr, message);
    assert.doesNotMatch(run.stdout, /PASS/);
    assert.deepEqual(fs.readdirSync(project.tmp), []);
  });
}

test('an ordinary user gets the sandbox, or the cause and the way out', async (t) => {
  const origin = `http://127.0.0.1:${await freePort()}`;
  const project = new Project(t, { 'page.html': 'Hello' });
  fs.copyFileSync(BIN, project.path('web-tester'));
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  for (const folder of [dirname(project.dir), project.dir, project.home, project.tmp]) fs.chmodSync(folder, 0o777);
  const doctor = (env) => spawnSync(project.path('web-tester'), ['doctor', '--base-url', origin], { cwd: project.dir, env: { ...project.env, ...env }, encoding: 'utf8', ...user });
  const { status, stdout } = doctor();
  assert.match(stdout, status === 0 ? /browser .*, sandboxed$/m : /does not let the browser use its sandbox.*WEB_TESTER_NO_SANDBOX=1/);
  assert.match(doctor({ WEB_TESTER_NO_SANDBOX: '1' }).stdout, /^ok +browser .*no sandbox/m);
});
