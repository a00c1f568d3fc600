// Runs the examples that need nothing but the sample shop.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { make } from '../support/make.mjs';
import { callsOf, pages } from '../support/manual.mjs';
import { Project, REPO } from '../support/project.mjs';

test('make demo passes', (t) => {
  const { home, dir } = new Project(t);
  assert.match(make('demo', `HOME=${home}`, `WEB_TESTER_RUNS_DIR=${dir}`), /^PASS .*\n.*report\.html\n$/);
});

const examples = callsOf('web-tester').filter(({ page, args, inBlock }) => inBlock && /^(README|docs)/.test(page) && args.includes('tests/shop'));

for (const name of new Set(examples.map(({ page }) => page))) {
  test(`the examples of ${name} run`, async (t) => {
    const project = new Project(t);
    for (const [from, to] of [['tests/shop', 'tests/shop'], ['journeys', '.web-tester/journeys']]) fs.cpSync(join(REPO, from), project.path(to), { recursive: true });
    const shown = pages.find((page) => page.name === name).blocks.map(({ code }) => code).join('');
    for (const { line, args } of examples.filter(({ page }) => page === name)) {
      const run = await project.run(args);
      // An example may fail where its page shows that very failure.
      const failure = run.stdout.match(/^FAIL [^(\n]*/)?.[0];
      assert.ok(run.status === 0 || (failure && shown.includes(failure)), `${line}\n${run.output}`);
    }
  });
}
