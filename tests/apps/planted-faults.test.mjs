// Eight kinds of fault, each planted in a React app on Vite and on Next. One call must name each.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'node:test';
import { startApp } from '../support/dev-server.mjs';
import { changedFiles } from '../support/git.mjs';

const FLOW = ['inspect', '/', '--quick', '--viewport', '375x700',
  '--step', 'click:role=button[name="Add Cup"]', '--step', 'click:role=button[name="Checkout"]', '--expect', 'text=Thank you'];

// In `says`, @ stands for the place of the edit.
const FAULTS = [
  { name: 'a syntax error', edit: ['Shop.jsx', 'product]);', 'product);'], status: 1, says: [/1\. build error: Expected/, /@, a line you changed/], never: /matched nothing|^2\./m },
  { name: 'a TypeError in a click handler', edit: ['Shop.jsx', 'product.name);', 'product.category.name);'], status: 1, says: [/1\. step 1 .*TypeError/, /@ in add, a line you changed\n +> localStorage/] },
  { name: 'a 200 reply with an error body', edit: ['order.js', '{ id: 7 }', "{ error: 'Card declined' }"], status: 0, says: [/warning: .*\/api\/order.*Card declined/], never: /never ran/ },
  { name: 'a hydration mismatch', edit: ['Shop.jsx', 'Tea shop', '{typeof window}'], status: 1, says: [/Hydration failed/, /@/, /the server rendered undefined, the browser object/] },
  { name: 'a covered button', edit: ['Shop.jsx', '<output>', '<div id="veil" style={{ position: \'fixed\', inset: 0 }} /><output>'], status: 1, waits: true, says: [/covered by div#veil/, /@/] },
  { name: 'a renamed label', edit: ['Shop.jsx', 'Checkout', 'Place order'], status: 1, waits: true, says: [/matched nothing/, /role=button\[name="Place order"\]/, /"Checkout" was at @/] },
  { name: 'overflow at 375 px', edit: ['shop.css', 'padding: 0', 'min-width: 600px'], status: 0, says: [/warning: .*375/, /products/, /@/], never: /never matched/ },
  { name: 'an edit in a branch that the flow does not take', edit: ['price.js', '0.9', '0.8'], status: 0, says: [/warning: changed line never ran: @\n/] },
];

// Neither server says when it has seen a write. Both have, long before a browser can start.
const WATCHER_MS = 100;

for (const [name, folder, source] of [['vite-react', 'apps/web', 'apps/web/src'], ['next', '.', 'app']]) {
  test(name, async (t) => {
    const app = await startApp(t, name, folder);
    const inspect = async (edits, flags = [], env = {}) => {
      app.git('checkout', '--quiet', '.');
      const lines = edits.map(([file, from, to]) => app.edit(`${source}/${file}`, from, to));
      await sleep(WATCHER_MS);
      await app.serves('/');
      return { ...await app.run([...FLOW, ...flags], { env }), lines };
    };
    await app.serves('/api/order', { method: 'POST' });

    await t.test('unchanged, it passes with no warning', async () => {
      const run = await inspect([], ['--save-journey', 'buy']);
      assert.equal(run.status, 0, run.output);
      assert.deepEqual(run.result.warnings.filter(({ kind }) => kind !== 'save-journey'), []);
      app.commit();
    });

    for (const { name: fault, edit, status, says, never, waits } of FAULTS) {
      await t.test(fault, async () => {
        const run = await inspect([edit], [], waits && { STEP_TIMEOUT_MS: '3000' });
        assert.equal(run.status, status, run.output);
        assert.ok(Buffer.byteLength(run.stdout) < 1600, run.stdout);
        for (const pattern of says) assert.match(run.stdout, new RegExp(pattern.source.replace('@', `${source}/${edit[0]}:${run.lines[0]}\\b`)));
        assert.doesNotMatch(run.stdout, never ?? /stale/);
      });
    }

    await t.test('JSX text, handlers and CSS rules are judged one by one', async () => {
      const { result, lines } = await inspect([
        ['Shop.jsx', 'Total:', 'Sum:'], ['Shop.jsx', 'a lot of tea', 'much tea'], ['shop.css', 'sans-serif', 'serif'], ['shop.css', 'gray', 'silver'],
      ]);
      const { [`${source}/Shop.jsx`]: jsx, [`${source}/shop.css`]: css } = changedFiles(result);
      assert.deepEqual([jsx.ran, jsx.notRun, css.ran, css.notRun], lines.map((line) => [line]));
    });

    await t.test('impact picks the journey that ran a function, and not a page that only loaded it', async () => {
      app.git('checkout', '--quiet', '.');
      await sleep(WATCHER_MS);
      assert.equal((await app.run(['sweep', '/'])).status, 0);
      const line = app.edit(`${source}/Shop.jsx`, 'Thank you', 'Thanks');
      assert.equal((await app.run(['impact', '--plan-only'])).stdout, `1 file changed since main\njourney buy: ran order at ${source}/Shop.jsx:${line}\n`);
    });
  });
}
