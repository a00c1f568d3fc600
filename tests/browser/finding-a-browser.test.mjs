// Which of several installed browsers is taken. Scripts on PATH play the ones that do not work.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Project, REPO } from '../support/project.mjs';

const REAL = execFileSync('sh', ['-c', 'command -v chromium-headless-shell'], { encoding: 'utf8' }).trim();
const WORKS = `PATH=${process.env.PATH} exec ${REAL} "$@"`;

function install(t, browsers) {
  const project = new Project(t);
  fs.mkdirSync(project.path('bin'));
  for (const [name, script] of Object.entries(browsers)) {
    fs.writeFileSync(project.path(`bin/${name}`), `#!/bin/sh\necho ${name} >>'${project.path('started')}'\n${script}\n`, { mode: 0o755 });
  }
  const inspect = () => project.run(['inspect', '/', '--quick', '--serve', join(REPO, 'tests/shop')], { env: { PATH: project.path('bin') } });
  return { project, inspect };
}

test("a working Chrome is taken before Ubuntu's stub for the snap", async (t) => {
  const { project, inspect } = install(t, { 'chromium-browser': 'exec /snap/bin/chromium "$@"', 'google-chrome': WORKS });
  assert.equal((await inspect()).status, 0);
  assert.equal(project.read('started'), 'google-chrome\n');
});

test('a browser that does not start gives way to the next', async (t) => {
  const { project, inspect } = install(t, { 'chromium-headless-shell': 'exit 127', chromium: 'exit 1', 'microsoft-edge': WORKS });
  assert.equal((await inspect()).status, 0);
  assert.equal(project.read('started'), 'chromium-headless-shell\nchromium\nmicrosoft-edge\n');
  assert.deepEqual(fs.readdirSync(project.tmp), []);
});

test('if none starts, the message is about the first', async (t) => {
  const { inspect } = install(t, { chromium: 'echo libnss3.so is missing >&2', 'google-chrome': 'echo something else >&2' });
  const run = await inspect();
  assert.equal(run.status, 3);
  assert.match(run.stderr, /bin\/chromium\) ended unexpectedly; its last words: libnss3\.so is missing/);
});
