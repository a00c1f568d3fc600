// Changed lines and source lines in Vue, Svelte and TypeScript on Vite, and on webpack-dev-server.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startApp, until } from '../support/dev-server.mjs';
import { changedFiles } from '../support/git.mjs';

const served = (app, path, text) => until(async () => (await app.serves(path)).includes(text), () => `${text} in ${path}`);

test('Vue, Svelte and TypeScript', async (t) => {
  const app = await startApp(t, 'vite-sfc');
  const flow = ['inspect', '/', '--quick', '--step', 'click:text=Vue add', '--step', 'click:text=Svelte add'];
  const expected = {};
  for (const file of ['src/Counter.vue', 'src/Counter.svelte']) {
    expected[file] = {
      ran: [app.edit(file, 'limit: 9', 'limit: 8'), app.edit(file, ' has ', ' holds '), app.edit(file, 'green', 'teal')],
      notRun: [app.edit(file, ' = 0;', ' = 1;'), app.edit(file, 'is plenty', 'is enough'), app.edit(file, 'red;', 'maroon;')],
    };
  }
  expected['src/Counter.svelte'].notRun.splice(2, 0, app.edit('src/Counter.svelte', 'Nearly', 'Almost'));
  app.edit('src/step.ts', 'limit: number', 'limit: number | 0');
  expected['src/step.ts'] = { notRun: [app.edit('src/step.ts', 'return 0', 'return -1')], ran: [app.edit('src/step.ts', '+ 1', '+ 2')] };
  const run = await app.run(flow);
  assert.equal(run.status, 0, run.output);
  assert.deepEqual(Object.fromEntries(Object.entries(changedFiles(run.result)).map(([path, { ran, notRun }]) => [path, { ran, notRun }])), expected);

  app.commit();
  const lines = ['vue', 'svelte'].map((kind) => app.edit(`src/Counter.${kind}`, 'limit: 8', 'limit: window.limits.most'));
  await Promise.all(['vue', 'svelte'].map((kind) => served(app, `/src/Counter.${kind}`, 'limits.most')));
  const { stdout } = await app.run(flow);
  assert.match(stdout, new RegExp(`src/Counter.vue:${lines[0]} in add, a line you changed`));
});

test('webpack-dev-server', async (t) => {
  const app = await startApp(t, 'webpack');
  const inspect = async (from, to) => {
    app.edit('src/greeting.js', from, to);
    await served(app, '/main.js', to.match(/\w+/)[0]);
    return (await app.run(['inspect', '/', '--quick', '--step', 'click:button'])).stdout;
  };
  assert.match(await inspect("'Hello';", "'Welcome';"), /^PASS.*\nwarning: changed line never ran: src\/greeting\.js:3\n/);
  app.commit();
  assert.match(await inspect('guest.name}', 'visitor.name}'), /ReferenceError.*\n +src\/greeting\.js:5 in greeting, a line you changed/);
  assert.match(await inspect("'Welcome';", "'Broken' +;"), /1\. build error: Module parse failed.*\n +src\/greeting\.js:3/);
});
