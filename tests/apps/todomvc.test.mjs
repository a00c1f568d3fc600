// One flow, with no wait step, on many frameworks. TODOMVC=all takes every one that works.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { mustExit } from '../support/flows.mjs';
import { Project } from '../support/project.mjs';
import { serveTodoMvc, TASK, WORKING } from '../support/todomvc.mjs';

// They differ in how they load, listen and draw: loaders, run loops, virtual and shadow DOMs.
const VARIED = ['angularjs', 'backbone_require', 'dojo', 'durandal', 'emberjs', 'knockoutjs', 'mithril', 'polymer', 'react', 'vanillajs', 'vue'];

for (const name of process.env.TODOMVC === 'all' ? WORKING : VARIED) {
  test(`TodoMVC on ${name}`, async (t) => {
    const url = (await serveTodoMvc(t))(name);
    await mustExit(0, new Project(t), ['inspect', url, ...TASK, '--quick', '--fail-on', 'none']);
  });
}

test('a pass is short, and one wrong expectation fails the task', async (t) => {
  const project = new Project(t);
  const call = ['inspect', (await serveTodoMvc(t))('react'), ...TASK];
  const { stdout } = await mustExit(0, project, call);
  const verdict = stdout.replace(/^warning: .*\n/gm, '');
  assert.match(verdict, /^PASS .*\n.*report\.html\n$/);
  assert.ok(Buffer.byteLength(verdict) <= 240, verdict);

  const failed = await mustExit(1, project, [...call, '--quick', '--expect', 'count=#todo-list li=3']);
  assert.deepEqual(failed.result.expectations.map(({ ok }) => ok), [true, true, true, false]);
  assert.match(failed.stdout, /count=#todo-list li=3.*\b2\b/);
});
