// Faults planted in the server code of four real frameworks. One call must name each one's line.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { test } from 'node:test';
import { until } from '../support/dev-server.mjs';
import { NEEDS_DJANGO } from '../support/django.mjs';
import { FLOWS, STACKS, makeFullStack, startFullStack } from '../support/full-stack.mjs';

const STEPS = { add: FLOWS.add.slice(0, 4), count: FLOWS.count.slice(0, 2), archive: FLOWS.archive, load: [] };

// The last may end the server.
const FAULTS = [
  ['a server component or template that crashes', 'template', 'load', 'http-5xx'],
  ['a handler that throws', 'handler', 'add', 'http-5xx'],
  ['an API route that throws', 'api', 'count', 'http-5xx'],
  ['an action caught into a toast', 'toast', 'archive', 'http-5xx'],
  ['a rejection that nobody awaits', 'unawaited', 'add', 'server-errors'],
];

async function checkFault(t, repo, [, edit, flow, kind], afterEdit = async () => {}) {
  const [file, , planted] = repo.edits[edit];
  const original = repo.read(file);
  const line = repo.edit(...repo.edits[edit]);
  try {
    await afterEdit();
    const run = await repo.run(['inspect', '/', '--quick', ...STEPS[flow]]);
    t.diagnostic(run.stdout);
    assert.equal(run.status, 1, run.output);
    assert.deepEqual(run.result.problems.map((problem) => [problem.kind, problem.source?.file, problem.source?.line]), [[kind, file, line]], run.output);
    assert.match(run.stdout, /the server (threw|crashed on) (TypeError|AttributeError|KeyError|NoReverseMatch): \S.*\n.*, a line you changed\n +> /);
    assert.ok(run.stdout.includes(planted), run.stdout);
    assert.deepEqual(run.result.warnings.filter((warning) => /overflow|errors|requests/.test(warning.kind)), [], run.output);
    assert.ok(Buffer.byteLength(run.output) <= 1600, run.output);
  } finally {
    repo.write({ [file]: original });
  }
}

for (const name of Object.keys(STACKS)) {
  test(`${name}, kept warm`, name === 'django' ? NEEDS_DJANGO : {}, async (t) => {
    const repo = await startFullStack(t, name);
    await t.test('the sound app passes', async () => {
      const run = await repo.run(['inspect', '/', '--quick', ...STEPS.add, ...STEPS.count, '--step', 'wait:text=open', ...STEPS.archive, '--expect', 'text=Archived']);
      assert.deepEqual([run.status, run.result.serverErrors], [0, undefined], run.output);
    });
    for (const fault of FAULTS) await t.test(fault[0], (t) => checkFault(t, repo, fault));
  });
}

for (const [name, file, sound, broken] of [['express', 'server.js', 'const app', 'const const app'], ['django', 'desk/views.py', 'def index(', 'def index((']]) {
  test(`${name}: an edit that stops the server from starting is named, and undoing it passes`, name === 'django' ? NEEDS_DJANGO : {}, async (t) => {
    const repo = await startFullStack(t, name);
    const line = repo.edit(file, sound, broken);
    const run = await repo.run(['inspect', '/', '--quick']);
    assert.deepEqual(run.result.problems.map(({ kind, source }) => [kind, source?.file, source?.line]), [['server-errors', file, line]], run.output);
    repo.git('checkout', file);
    const mended = await repo.run(['inspect', '/', '--quick']);
    assert.equal(mended.status, 0, mended.output);
  });
}

// With no probe and no log, only the reply can tell. Each server starts with its fault in place.
for (const [name, edit] of [['next', 'toast'], ['express', 'template'], ['express', 'api'], ['django', 'template'], ['django', 'api']]) {
  const fault = FAULTS.find((row) => row[1] === edit);
  test(`${name}, started by hand: ${fault[0]}`, name === 'django' ? NEEDS_DJANGO : {}, async (t) => {
    let server;
    t.after(() => server && Promise.all([once(server, 'exit'), process.kill(-server.pid, 'SIGKILL')]));
    const repo = await makeFullStack(t, name);
    await checkFault(t, repo, fault, async () => {
      server = spawn('/bin/sh', ['-c', STACKS[name].command], { cwd: repo.dir, env: { ...repo.env, PORT: new URL(repo.url).port }, detached: true, stdio: 'ignore' });
      await until(() => fetch(repo.url), () => name);
    });
  });
}
