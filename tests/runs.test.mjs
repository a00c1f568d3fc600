import assert from 'node:assert/strict';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { assertHas } from './support/cases.mjs';
import { Project } from './support/project.mjs';

const RUNS = '.web-tester/runs';
const idOf = (day) => `2020-01-${String(day).padStart(2, '0')}T10-00-00`;
const timeOf = (day) => `${idOf(day).slice(0, 10)}T10:00:00.000Z`;
const problems = (ok) => (ok ? [] : [{ kind: 'step', message: 'click:#pay matched nothing', step: 1, count: 1, details: [] }]);

function run(day, ok, more = {}) {
  const steps = [{ index: 1, text: 'click:#pay', ok }];
  return {
    [`${RUNS}/${idOf(day)}/result.json`]: { runId: idOf(day), startedAt: timeOf(day), durationMs: 1400, target: '/cart', ok, steps, problems: problems(ok), ...more },
    [`${RUNS}/${idOf(day)}/report.html`]: 'report',
  };
}

/** `outcomes` maps each entry's index to [name, outcome]. */
function suite(day, outcomes, more = {}) {
  const entries = Object.entries(outcomes).map(([index, [name, outcome]]) => {
    const ok = ['passed', 'flaky'].includes(outcome);
    return { index: Number(index), kind: 'journey', name, ok, outcome, problems: problems(ok), report: `${name}/report.html` };
  });
  const totals = { total: entries.length, passed: entries.filter(({ ok }) => ok).length, ok: entries.every(({ ok }) => ok) };
  return { kind: 'suite', runId: `suite-${idOf(day)}`, startedAt: timeOf(day), durationMs: day * 1000, ...totals, failureCauses: [], entries, ...more };
}

const json = async (project, ...args) => JSON.parse((await project.run([...args, '--json'])).stdout);

test('runs list gives the newest first, with pass rates and streaks over runs and suites', async (t) => {
  const project = new Project(t, {
    ...run(1, true, { name: 'checkout' }),
    ...run(2, false, { name: 'checkout', git: { commit: 'abcdef0123', branch: 'main' } }),
    [`${RUNS}/suite-${idOf(3)}/suite.json`]: suite(3, { 1: ['checkout', 'flaky'], 2: ['login', 'failed'], 3: ['search', 'skipped'] }),
    ...run(4, true, { name: 'checkout' }),
    ...run(5, false, { name: 'checkout', interrupted: true }),
    [`${RUNS}/${idOf(6)}/result.json`]: '{"half',
    [`${RUNS}/${idOf(7)}/initial.png`]: '',
    [`${RUNS}/notes/result.json`]: {},
  });
  const listing = await json(project, 'runs', 'list');
  assert.deepEqual(listing.runs.map(({ ok }) => ok), [null, null, false, true, false, false, true]);
  assert.deepEqual(listing.journeys, [
    { name: 'checkout', runs: 4, passed: 3, flaky: 1, passRate: 0.75, streak: { ok: true, length: 2 }, recent: '.F~.' },
    { name: 'login', runs: 1, passed: 0, flaky: 0, passRate: 0, streak: { ok: false, length: 1 }, recent: 'F' },
  ]);
  const { stdout } = await project.run(['runs', 'list', 'checkout', '--failed']);
  assert.match(stdout, /^2020-01-02T10-00-00 +FAIL +1\.4 s +main@abcdef0 +checkout: step 1 click:#pay matched nothing$/m);
  assert.match(stdout, /^checkout +75% \(3 of 4\) +1 +2 passed +\.F~\.$/m);
  assert.doesNotMatch(stdout, /PASS|login/);
  assert.match((await project.run(['runs', 'list', '--limit', '2'])).stdout, /and 5 older/);
});

test('a run is found by last, an id, a part of one or a path, in true order', async (t) => {
  // The second was made in another time zone, so its name sorts wrongly.
  const project = new Project(t, { ...run(11, true), ...run(2, false, { startedAt: timeOf(12), rerun: 'web-tester inspect /cart' }), [`${RUNS}/${idOf(13)}/initial.png`]: '' });
  const names = { last: 2, 'last~1': 11, [idOf(11)]: 11, '01-02': 2, [`${RUNS}/${idOf(11)}/report.html`]: 11 };
  for (const [name, day] of Object.entries(names)) assertHas(await json(project, 'runs', 'show', name), { runId: idOf(day), runDir: project.path(`${RUNS}/${idOf(day)}`) });
  const shown = await project.run(['runs', 'show']);
  assertHas(shown, { status: 0, stdout: /^FAIL \/cart.*matched nothing.*failed +1\. click:#pay\n.*again: web-tester inspect \/cart\n.*report\.html\n$/s });
  const wrong = { 'last~2': /has 2/, 2020: /part of 2 runs/, nope: /no run "nope"/, [idOf(13)]: /still running/, '': /no run/ };
  for (const [name, stderr] of Object.entries(wrong)) assertHas(await project.run(['runs', 'show', name]), { status: 2, stderr });
  assertHas(await new Project(t).run(['runs', 'show']), { status: 2, stderr: /no runs yet/ });
});

test('runs of web-tester-for-claude are listed and shown', async (t) => {
  const project = new Project(t, {
    [`${RUNS}/sweep-${idOf(1)}/sweep.json`]: { sweepId: idOf(1), startedAt: timeOf(1), baseUrl: 'http://localhost:3000', total: 2, failed: 1, entries: [] },
    [`${RUNS}/${idOf(2)}/result.json`]: {
      startedAt: timeOf(2), requestedUrl: 'http://localhost:3000/cart', device: 'desktop', ok: false,
      verdictTriggers: ['1 step(s) failed'], steps: [{ index: 1, label: 'click (error)', ok: false }],
    },
  });
  assert.deepEqual((await json(project, 'runs', 'list')).runs.map(({ ok }) => ok), [false, false]);
  assert.match((await project.run(['runs', 'show'])).stdout, /^FAIL http:\/\/localhost:3000\/cart.*\n1\. 1 step\(s\) failed\n +failed +1\. click \(error\)/);
});

test('runs open hands the report to the desktop', async (t) => {
  const project = new Project(t, run(1, true));
  assertHas(await project.run(['runs', 'open'], { env: { PATH: project.dir } }), { status: 3, stdout: /report\.html/, stderr: /cannot start/ });
  for (const name of ['xdg-open', 'open']) fs.writeFileSync(project.path(name), '#!/bin/sh\necho "$1" >draft; /bin/mv draft opened\n', { mode: 0o755 });
  const { stdout } = await project.run(['runs', 'open', 'last'], { env: { PATH: project.dir } });
  for (let tries = 0; !project.exists('opened') && tries < 3000; tries++) await sleep(10);
  assert.equal(project.read('opened'), stdout);
});

test('runs prune deletes only what it is asked to, and only runs', async (t) => {
  const now = new Date().toISOString();
  const running = `${RUNS}/${now.slice(0, 19).replaceAll(':', '-')}/initial.png`;
  const project = new Project(t, {
    ...run(1, true), ...run(2, true), ...run(3, true), ...run(4, true, { startedAt: now }),
    [running]: '', [`${RUNS}/notes/a.txt`]: '', 'elsewhere/result.json': { startedAt: timeOf(1) },
  }, { TZ: 'UTC' });
  fs.symlinkSync(project.path('elsewhere'), project.path(`${RUNS}/${idOf(9)}`));
  assertHas(await project.run(['runs', 'prune']), { status: 2, stderr: /--keep N/ });
  assertHas(await project.run(['runs', 'prune', '--older-than', '3m']), { status: 2, stderr: /7d/ });
  assert.deepEqual((await json(project, 'runs', 'prune', '--older-than', '7d', '--dry-run')).deleted, [3, 2, 1].map(idOf));
  assert.deepEqual((await json(project, 'runs', 'prune', '--keep', '2', '--older-than', '1h')).deleted, [2, 1].map(idOf));
  assertHas(await project.run(['runs', 'prune', '--keep', '0']), { stdout: 'deleted 2 runs, leaving 1\n' });
  assert.ok([running, `${RUNS}/notes/a.txt`, 'elsewhere/result.json'].every((path) => project.exists(path)));

  project.write({ [`mine/${idOf(1)}/photo.jpg`]: '' });
  assert.deepEqual(JSON.parse((await project.run(['runs', 'prune', '--keep', '0', '--json'], { env: { WEB_TESTER_RUNS_DIR: 'mine' } })).stdout).deleted, []);
});

function shards(t, second = {}, outcome = 'passed') {
  const shard = (index, plan = 'p') => ({ shard: { index, count: 2, plan }, git: { commit: 'aaaa' } });
  return new Project(t, {
    'ci/1/.web-tester/runs/s/suite.json': suite(1, { 1: ['a', 'passed'], 3: ['c', 'passed'] }, shard(1)),
    'ci/1/.web-tester/runs/s/c/report.html': 'report of c',
    'ci/1/.web-tester/runs/older/suite.json': suite(3, { 1: ['z', 'failed'] }),
    'ci/2/suite.json': suite(2, { 2: ['b', outcome] }, { ...shard(2, second.plan), ...second }),
  });
}

test('runs merge joins shards in their first order, with their files', async (t) => {
  const project = shards(t, {}, 'failed');
  const merged = await project.run(['runs', 'merge', 'ci', '--junit', 'out/junit.xml']);
  assertHas(merged, { status: 1, stdout: /^FAIL 1 of 3 journeys failed \(2\.0 s\)\n1\. click:#pay .*\n {3}in b\n/ });
  fs.rmSync(project.path('ci'), { recursive: true });
  const { entries } = project.json(join(merged.dir, 'suite.json'));
  assert.deepEqual(entries.map(({ name }) => name), ['a', 'b', 'c']);
  assert.equal(project.read(join(merged.dir, entries[2].report)), 'report of c');
  assert.match(project.read('out/junit.xml'), /tests="3" failures="1"/);
  assert.equal(dirname(merged.dir), project.path(RUNS));
});

test('runs merge passes only when every shard of one list is there', async (t) => {
  assertHas(await shards(t).run(['runs', 'merge', 'ci/1', 'ci/2', 'ci']), { status: 0, stdout: /^PASS 3 journeys/ });
  assertHas(await shards(t).run(['runs', 'merge', 'ci/1']), { status: 1, stdout: /^FAIL.*shard 2\/2 of suite-\S+ is missing/s });
  assertHas(await shards(t, { plan: 'other' }).run(['runs', 'merge', 'ci']), { status: 1, stdout: /a different list/ });
  assertHas(await shards(t, { git: { commit: 'bbbb' } }).run(['runs', 'merge', 'ci']), { status: 1, stdout: /ran at commit bbbb/ });
  assertHas(await shards(t, { interrupted: true }).run(['runs', 'merge', 'ci']), { status: 1, stdout: /was interrupted/ });
  assertHas(await shards(t, { total: 5 }).run(['runs', 'merge', 'ci']), { status: 2, stderr: /not a whole result/ });
  assertHas(await shards(t, { shard: { index: 1, count: 2, plan: 'p' } }).run(['runs', 'merge', 'ci']), { status: 2, stderr: /1\/2 is there twice/ });
  assertHas(await shards(t).run(['runs', 'merge', 'ci/1', 'ci/3']), { status: 2, stderr: /ci\/3: no such folder/ });
});
