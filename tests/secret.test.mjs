import assert from 'node:assert/strict';
import fs from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { Project } from './support/project.mjs';

const stored = (project) => JSON.parse(fs.readFileSync(project.grep('{', project.home)[0], 'utf8'));

test('a secret is stored for its owner alone, outside the project, and never printed', async (t) => {
  const project = new Project(t, { '.env': 'B=from-file\n' });
  const runs = [
    await project.run(['secret', 'set', 'B', 'hush-1']),
    await project.run(['secret', 'set', 'A'], { input: '\ufeff hush "2" \r\n' }),
    await project.run(['secret', 'set', 'C=hush-3']),
    await project.run(['secret', 'set', 'C', 'two', 'hush-4']),
    await project.run(['secret', 'set', 'C']),
    await project.run(['secret', 'list']),
  ];
  assert.deepEqual(runs.map(({ status }) => status), [0, 0, 2, 2, 2, 0]);
  assert.doesNotMatch(runs.map(({ output }) => output).join(), /hush/);
  assert.equal(runs[5].stdout, 'A\nB (the environment or .env overrides it)\n');
  assert.deepEqual(stored(project), { B: 'hush-1', A: ' hush "2" ' });
  assert.deepEqual(project.grep('hush'), []);
  for (const path of project.grep('', project.home))
    assert.deepEqual([path, dirname(path)].map((entry) => fs.statSync(entry).mode & 0o777), [0o600, 0o700]);

  assert.equal((await project.run(['secret', 'delete', 'A'])).status, 0);
  assert.equal((await project.run(['secret', 'delete', 'A'])).status, 2);
  assert.deepEqual(stored(project), { B: 'hush-1' });
});

test('projects do not share secrets, but their subfolders do', async (t) => {
  const project = new Project(t, { 'one/.web-tester/x': '', 'one/src/x': '', 'other/one/.web-tester/x': '' });
  await project.run(['secret', 'set', 'A', 'x'], { cwd: 'one' });
  assert.equal((await project.run(['secret', 'list'], { cwd: 'one/src' })).stdout, 'A\n');
  assert.match((await project.run(['secret', 'list'], { cwd: 'other/one' })).stdout, /^No secrets/);
});

test('commands at once lose no secret, and a damaged store is not replaced', async (t) => {
  const project = new Project(t);
  await Promise.all([...'ABCDEFGH'].map((name) => project.run(['secret', 'set', name, name])));
  assert.equal(Object.keys(stored(project)).sort().join(''), 'ABCDEFGH');
  const [path] = project.grep('{', project.home);
  fs.writeFileSync(path, '{"A": "x"');
  assert.match((await project.run(['secret', 'set', 'B', 'y'])).stderr, /secrets.json:1: not valid JSON/);
  assert.equal(fs.readFileSync(path, 'utf8'), '{"A": "x"');
});
