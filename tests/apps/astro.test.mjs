// `verify` on Astro, whose maps and overlay differ from those of other apps on Vite.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { until } from '../support/dev-server.mjs';
import { Repository } from '../support/git.mjs';
import { addNodeModules } from '../support/packages.mjs';
import { freePort } from '../support/server.mjs';

const COUNTER = 'src/components/Counter.astro';
const FILES = {
  '.gitignore': 'node_modules\n.astro\n.web-tester/runs\n',
  'package.json': { type: 'module' },
  'astro.config.mjs': 'export default { devToolbar: { enabled: false } };',
  'src/pages/index.astro': '<html><head><title>Home</title></head><body><h1>Home</h1></body></html>\n',
  // Nothing links to this page.
  'src/pages/Stock.astro': `---
import Counter from '../components/Counter.astro';
---
<html><head><title>Stock</title></head><body><h1>Stock</h1><Counter /></body></html>
`,
  [COUNTER]: `---
await new Promise((resolve) => setTimeout(resolve, 50));
const label = 'Count';
---
<button>{label}</button>
<script>
  document.querySelector('button').onclick = ({ target }) => (target.textContent = 'Counted');
</script>
`,
};

test('a crash in a streamed page fails, and its mend passes where the component is shown', async (t) => {
  const port = await freePort();
  const baseUrl = `http://127.0.0.1:${port}`;
  const env = { ASTRO_TELEMETRY_DISABLED: '1', ASTRO_DISABLE_UPDATE_CHECK: 'true' };
  t.after(() => repo.run(['app', 'stop']));
  const repo = new Repository(t, { ...FILES, '.web-tester/config.json': { baseUrl, app: { command: `node_modules/.bin/astro dev --host 127.0.0.1 --port ${port}`, env } } });
  await addNodeModules(repo.dir, 'astro@5.18.2');
  await repo.run(['app', 'start']);
  const served = (test) => until(async () => test(await (await fetch(`${baseUrl}/Stock`)).text()), () => 'the edit');

  repo.edit(COUNTER, "'Count'", 'null.text');
  await served((text) => !text.includes('<button'));
  assert.match((await repo.run(['verify', '--budget', '600'])).stdout, /^FAIL [^]*reading 'text'[^]*Counter.astro:3, a line you changed/);

  // Astro keeps the error of this request for the next tab.
  await served(() => true);
  repo.edit(COUNTER, 'null.text', "'Tally'");
  await served((text) => text.includes('Tally'));
  assert.match((await repo.run(['verify', '--budget', '600'])).stdout, /^PASS .*1 of 1 changed line ran[^]*^reached \S+:3: \/Stock$/m);
});
