// An open page takes the hot updates of real dev servers, deep in a flow.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'node:test';
import { startApp, until } from '../support/dev-server.mjs';
import { withPages } from '../support/live.mjs';

// Vite's watcher ignores a second save that comes within 50 ms of the first.
const WATCHER_PAUSE_MS = 150;
const SVELTE = 'src/Counter.svelte';
const ADD = 'click:role=button[name="Add Cup"]';

for (const [name, source] of [['vite-react', 'src'], ['next', 'app']]) {
  test(name, async (t) => {
    const app = await withPages(t, () => startApp(t, name));
    const edit = (file, from, to) => `${source}/${file}:${app.edit(`${source}/${file}`, from, to)}`;
    const run = async (status, ...args) => {
      const { output, ...rest } = await app.run(args);
      if (process.env.V) console.log(`$ ${args.join(' ')}\n${output}`);
      assert.equal(rest.status, status, output);
      return output;
    };
    await run(0, 'inspect', '/', '--keep', '--step', ADD, '--step', 'eval:void (window.sameDocument = true)');

    await t.test('an edit shows at once, with the state kept and its line counted', async () => {
      edit('Shop.jsx', 'Total:', 'Sum:');
      assert.match(await run(0, 'do', '--expect', 'js=window.sameDocument'), /1 of 1 changed line ran.*\ntext: Sum: [1-9]/);
    });

    await t.test('an edited handler has not run until a step runs it', async () => {
      const place = edit('Shop.jsx', 'product.name);', 'product.name.trim());');
      assert.match(await run(0, 'do'), new RegExp(`1 of 2 changed lines ran[^]*never ran: ${place}\n`));
      assert.match(await run(0, 'do', ADD), /2 of 2 changed lines ran/);
    });

    await t.test('a fault in an edit is named with its line, and passes once it is mended', async () => {
      const place = edit('Shop.jsx', 'name.trim()', 'nome.trim()');
      assert.match(await run(1, 'do', ADD), new RegExp(`TypeError.*\n +${place} in add, a line you changed\n +> .*nome`));
      edit('Shop.jsx', 'nome.trim()', 'name');
      await run(0, 'do', ADD);
    });

    await t.test('a changed rule is counted', async () => {
      edit('shop.css', 'sans-serif', 'serif');
      assert.match(await run(0, 'do', '--expect', `js=[...document.querySelectorAll('*')].some((each) => getComputedStyle(each).fontFamily === 'serif')`), /2 of 2 changed lines ran/);
    });

    await t.test('a broken build fails each command until it is mended', async () => {
      const place = edit('Shop.jsx', 'product]);', 'product);');
      for (let round = 0; round < 2; round++) assert.match(await run(1, 'do', ADD), new RegExp(`1\\. build error[^]*${place}`));
      edit('Shop.jsx', '...cart, product);', '...cart, product]);');
      await run(0, 'do', ADD);
    });

    await t.test('a build that broke between two saves fails nothing', async () => {
      edit('Shop.jsx', 'product]);', 'product);');
      await until(async () => !(await fetch(`${app.url}/${name === 'next' ? '' : 'src/Shop.jsx'}`)).ok, () => 'the build to fail');
      await sleep(WATCHER_PAUSE_MS);
      edit('Shop.jsx', '...cart, product);', '...cart, product]);');
      await run(0, 'do', ADD);
    });

    assert.match(await run(0, 'close'), /^PASS \/: .* 2 of 2 changed lines ran/);
  });
}

async function openPage(t, name) {
  const app = await withPages(t, () => startApp(t, name));
  const expect = async (status, ...args) => {
    const { output, ...rest } = await app.run(args);
    assert.equal(rest.status, status, output);
    return output;
  };
  await expect(0, 'inspect', '/', '--keep');
  return Object.assign(app, { expect });
}

test('webpack reloads the page for an edit, and the news says so', async (t) => {
  const app = await openPage(t, 'webpack');
  app.edit('src/greeting.js', 'Hello, ', 'Hi, ');
  assert.match(await app.expect(0, 'do', 'click:button', '--expect', 'text=Hi, world'), /1 of 1 changed line ran.*\nthe page has loaded again by itself/);
});

test('a file that Vite could not build still fails a command after another file is updated', async (t) => {
  const app = await openPage(t, 'vite-react');
  app.edit('src/shop.css', 'sans-serif', 'serif');
  await app.expect(0, 'do');
  app.edit('src/Shop.jsx', 'product]);', 'product);');
  await app.expect(1, 'do');
  app.edit('src/shop.css', 'serif', 'monospace');
  assert.match(await app.expect(1, 'do', ADD), /src\/Shop\.jsx/);
});

test('a Svelte component that is put back as it was no longer fails with its build error', async (t) => {
  const app = await openPage(t, 'vite-sfc');
  app.edit(SVELTE, '</script>', '</script>{#if}');
  assert.match(await app.expect(1, 'do'), /build error/);
  await sleep(WATCHER_PAUSE_MS);
  app.edit(SVELTE, '</script>{#if}', '</script>');
  await app.expect(0, 'do', 'reload');
});
