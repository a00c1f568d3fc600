// `verify` finds planted throws in real frameworks, with no journey or rule.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { NEEDS_DJANGO } from '../support/django.mjs';
import { listPlants, loggedWrites, namesLine, startApp, verifyEdit } from '../support/plants.mjs';

const PATIENT = ['--budget', '600'];

// `reads` is reached by a read, and `writes` only by a write.
const ROWS = {
  next: { reads: 'countLevel', writes: 'renameClub' },
  sveltekit: { reads: 'modulo' },
  'vite-react': { writes: 'Receipt' },
  django: { writes: 'log_addition', options: NEEDS_DJANGO },
};

for (const [app, { reads, writes, options = {} }] of Object.entries(ROWS)) {
  test(`verify names the line of a throw in ${app}`, options, async (t) => {
    const repo = await startApp(t, app);
    const plants = await listPlants(repo, app);
    for (const [name, flags] of [[reads, []], [writes, ['--writes']]].filter(([each]) => each)) {
      const plant = plants.find((each) => each.name === name);
      const run = await verifyEdit(repo, plant.file, plant.broken, [...PATIENT, ...flags]);
      assert.ok(namesLine(run, plant), run.output);
      if (!flags.length) assert.deepEqual(await loggedWrites(repo), []);
    }
  });
}

test('a server action is unproven without --writes, is not sent, and passes with it', async (t) => {
  const repo = await startApp(t, 'next');
  const { file, harmless } = (await listPlants(repo, 'next')).find(({ name }) => name === 'renameClub');
  const held = await verifyEdit(repo, file, harmless, ['/settings', ...PATIENT]);
  assert.equal(held.status, 4, held.output);
  assert.match(held.stdout, /^try: --writes would let POST \/settings through/m);
  assert.deepEqual(await loggedWrites(repo), []);
  const sent = await verifyEdit(repo, file, harmless, ['/settings', '--writes', ...PATIENT]);
  assert.equal(sent.status, 0, sent.output);
  assert.notDeepEqual(await loggedWrites(repo), []);
});
