// The config's app.reset.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

async function setUp(t, app) {
  const site = await serve(t, { '/': 'Home' });
  const home = { url: '/', expectations: ['text=Home'] };
  return new Project(t, { '.web-tester/config.json': { baseUrl: site.origin, app }, '.web-tester/journeys/a.json': home, '.web-tester/journeys/b.json': home, 'site/index.html': 'Home' });
}

test('app.reset runs before each journey, and for nothing else', async (t) => {
  const project = await setUp(t, { reset: 'echo "$WORD" >> resets', env: { WORD: 'tea' } });
  for (const args of [['journey', '--all'], ['inspect', '/', '--quick'], ['journey', 'a', '--serve', 'site']]) {
    const run = await project.run(args);
    assert.equal(run.status, 0, run.output);
    assert.equal(project.read('resets'), 'tea\ntea\n');
  }
});

test('a reset that fails is exit 3, with its last lines and no secret', async (t) => {
  const project = await setUp(t, { reset: 'seq 50; echo "no table for $KEY" >&2; exit 4', env: { KEY: '{{secret.KEY}}' } });
  const run = await project.run(['journey', 'a'], { env: { KEY: 'open-sesame' } });
  assert.equal(run.status, 3, run.output);
  assert.match(run.output, /app\.reset .* status 4; its last lines:\n42\n[^]*no table for •••/);
});
