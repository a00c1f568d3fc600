// Changed server lines on four frameworks, each edit followed at once by its check.
// EDITS=20 makes that many edits in a row.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { NEEDS_DJANGO } from '../support/django.mjs';
import { STACKS, startFullStack } from '../support/full-stack.mjs';
import { changedFiles } from '../support/git.mjs';

const EDITS = Number(process.env.EDITS ?? 2);

for (const name of Object.keys(STACKS)) {
  test(`server lines on ${name}`, name === 'django' ? NEEDS_DJANGO : {}, async (t) => {
    const app = await startFullStack(t, name);
    const [store, wording] = app.edits.wording;

    await t.test('each check sees its edit, and names the branch that it missed', async () => {
      const missed = app.edit(...app.edits.branch);
      for (let round = 10, last = wording; round < 10 + EDITS; last = `Job ${round++}: `) {
        const line = app.edit(store, last, `Job ${round}: `);
        const run = await app.run(['inspect', '/', '--quick', '--expect', `text=Job ${round}: Fix the kettle`]);
        assert.equal(run.status, 0, run.output);
        const { ran, notRun } = changedFiles(run.result)[store];
        assert.deepEqual({ ran, notRun }, { ran: [line], notRun: [missed] });
        assert.deepEqual(run.result.warnings.map((warning) => warning.message), [`changed line never ran: ${store}:${missed}`]);
      }
    });

    await t.test('impact picks a journey for a function that its requests ran, and for no other', async () => {
      app.commit({ '.web-tester/journeys/list.json': { url: '/' } });
      const learned = await app.run(['journey', 'list', '--quick']);
      assert.equal(learned.status, 0, learned.output);
      const plan = async () => JSON.parse((await app.run(['impact', '--plan-only', '--base', 'HEAD', '--json'])).stdout).plan;
      app.edit(...app.edits.toast);
      assert.deepEqual((await plan()).checks, []);
      const line = app.edit(store, 'Job ', 'Chore ');
      assert.deepEqual((await plan()).checks, [{ kind: 'journey', name: 'list', reasons: [`ran describe at ${store}:${line}`] }]);
    });
  });
}
