import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertHas } from '../support/cases.mjs';
import { Project } from '../support/project.mjs';

const script = (word) => ['a', 'b', 'c', 'd'].map((name) => `if (location.search === '?${name}') {\n  document.title = '${word} ${name}';\n}\n`).join('');

test('merged shards make one sweep, which fails on a changed line that no shard ran', async (t) => {
  const project = new Project(t, { 'site/index.html': '<!doctype html><h1>Shop</h1><script src=app.js></script>', 'site/app.js': script('old'), '.gitignore': 'shards\n' });
  project.git('init');
  project.git('add', '.');
  project.git('commit', '-m', 'First');
  project.write({ 'site/app.js': script('new') });
  for (const shard of [1, 2]) {
    const run = await project.run(['sweep', '/?a', '/?b', '/?e', '--serve', 'site', '--shard', `${shard}/2`, '--fail-on', 'unrun-changes', '--allow', 'unrun-changes=app.js:11'],
      { env: { WEB_TESTER_RUNS_DIR: `shards/${shard}` } });
    assertHas(run, { status: 0, stdout: new RegExp(`^PASS ${3 - shard} pages?, shard ${shard}/2`) });
  }
  const merged = await project.run(['runs', 'merge', 'shards']);
  assertHas(merged, { status: 1, stdout: /^FAIL 3 pages passed, 1 other problem .*\n1\. changed line never ran: site\/app\.js:8\n\// });
  const { entries, changes } = project.json(`${merged.dir}/sweep.json`);
  assert.deepEqual(entries.map(({ url, title }) => [url, title]), [['/?a', 'new a'], ['/?b', 'new b'], ['/?e', '']]);
  assert.ok(entries.every(({ screenshot, detailJson }) => project.exists(`${merged.dir}/${screenshot}`) && project.exists(`${merged.dir}/${detailJson}`)));
  assert.deepEqual([changes.files[0].ran, changes.files[0].notRun], [[2, 5], [8, 11]]);
});
