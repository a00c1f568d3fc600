// Crashes that real frameworks catch. Each app also logs an error of its own, which must only warn.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { problems } from '../support/cases.mjs';
import { until } from '../support/dev-server.mjs';
import { addNodeModules } from '../support/packages.mjs';
import { Project } from '../support/project.mjs';
import { freePort } from '../support/server.mjs';

const REACT = ['react@19.3.1', 'react-dom@19.3.1'];
const SVELTE = ['svelte@5.63.1', '@sveltejs/vite-plugin-svelte@7.4.0', 'vite@8.4.6'];
const ANGULAR = ['core', 'common', 'compiler', 'platform-browser'].map((name) => `@angular/${name}@20.3.0`);
const OWN_LOG = "console.error(new Error('Coupon has expired'))";
// SvelteKit's build needs this of Node 22.
const WITH_RESOLVERS = 'Promise.withResolvers ??= () => { const parts = {}; parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject })); return parts; };';

async function install(t, packages, files) {
  const servers = [];
  // Before the project's own clean-up, which a running server would write into.
  t.after(() => Promise.all(servers.filter((server) => server.exitCode === null).flatMap((server) => [once(server, 'exit'), process.kill(-server.pid, 'SIGKILL')])));
  const project = new Project(t, { 'package.json': { type: 'module' }, ...files }, { NEXT_TELEMETRY_DISABLED: '1' });
  await addNodeModules(project.dir, ...packages);
  const options = { cwd: project.dir, env: { ...project.env, NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(WITH_RESOLVERS)}` } };
  const bin = (program) => project.path(`node_modules/.bin/${program}`);
  return Object.assign(project, {
    build: (program) => promisify(execFile)(bin(program), ['build'], options),
    async listen(program, ...args) {
      const port = await freePort();
      const server = spawn(bin(program), [...args, '--port', String(port)], { ...options, detached: true });
      servers.push(server);
      let log = '';
      for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (log += text));
      await until(async () => (await fetch(`http://127.0.0.1:${port}`)).ok, () => log);
      return `http://127.0.0.1:${port}`;
    },
  });
}

const click = (app, target, ...labels) => app.run(['inspect', ...target, '--quick', ...labels.flatMap((label) => ['--step', `click:text=${label}`, '--step', 'settle'])]);

const reactShop = (rootOptions) => [['vite@8.4.6', '@vitejs/plugin-react@6.4.0', ...REACT], {
  'main.js': `import { Component, createElement as h, useState } from 'react';
    import { createRoot } from 'react-dom/client';
    class Boundary extends Component {
      state = {};
      static getDerivedStateFromError = () => ({ failed: true });
      render() { return this.state.failed ? 'Something went wrong' : this.props.children; }
    }
    function Shop() {
      const [open, setOpen] = useState(false);
      if (open) throw new Error('no such order');
      return [h('button', { key: 1, onClick: () => ${OWN_LOG} }, 'Log'), h('button', { key: 2, onClick: () => setOpen(true) }, 'Crash')];
    }
    createRoot(document.querySelector('main'), ${rootOptions}).render(h(Boundary, null, h(Shop)));`,
}];

const angularShop = (providers) => [[...ANGULAR, 'rxjs@7.8.2', 'vite@8.4.6'], {
  'main.js': `import '@angular/compiler';
    import { Component, ErrorHandler, enableProdMode, inject, provideBrowserGlobalErrorListeners, provideZonelessChangeDetection } from '@angular/core';
    import { bootstrapApplication } from '@angular/platform-browser';
    class Orders { handleError() {} }
    class Mail { get handleError() { return this.outbox.onError; } }
    class Shop {
      orders = inject(Orders);
      log() {
        ${OWN_LOG};
        this.orders.handleError(new Error('Sold out'));
        const box = document.body.appendChild(document.createElement('div'));
        new ResizeObserver(() => (box.style.height = '9px')).observe(box);
      }
      crash() { throw new Error('no such order'); }
    }
    Component({ selector: 'main', template: '<button (click)="log()">Log</button><button (click)="crash()">Crash</button>' })(Shop);
    enableProdMode();
    bootstrapApplication(Shop, { providers: [provideZonelessChangeDetection(), provideBrowserGlobalErrorListeners(), Orders, Mail, ${providers}] });`,
  // The compiler registers itself as a side effect, which its package does not admit to.
  'vite.config.js': 'export default { build: { rollupOptions: { treeshake: false } } };',
}];

/** Each of these shows a button "Log" that is harmless, and one "Crash" that throws a plain Error. */
const BUILT = {
  'a React error boundary': reactShop('{}'),
  "a React root's silent onCaughtError": reactShop('{ onCaughtError() {} }'),
  Vue: [[...SVELTE, 'vue@3.5.48', '@vitejs/plugin-vue@6.1.2'], {
    'main.js': `import { createApp, h, ref } from 'vue';
      const open = ref(false);
      createApp({ setup: () => () => {
        if (open.value) throw new Error('no such order');
        return [h('button', { onClick: () => ${OWN_LOG} }, 'Log'), h('button', { onClick: () => (open.value = true) }, 'Crash')];
      } }).mount('main');`,
  }],
  "a Vue app's silent errorHandler": [[...SVELTE, 'vue@3.5.48', '@vitejs/plugin-vue@6.1.2'], {
    'main.js': `import { createApp, h } from 'vue';
      const crash = () => { throw new Error('no such order'); };
      const app = createApp({ render: () => [h('button', { onClick: () => ${OWN_LOG} }, 'Log'), h('button', { onClick: crash }, 'Crash')] });
      app.config.errorHandler = () => {};
      app.mount('main');`,
  }],
  'a Svelte boundary': [[...SVELTE, 'vue@3.5.48', '@vitejs/plugin-vue@6.1.2'], {
    'vite.config.js': "import { svelte } from '@sveltejs/vite-plugin-svelte'; export default { plugins: [svelte()] };",
    'main.js': "import { mount } from 'svelte'; import Shop from './Shop.svelte'; mount(Shop, { target: document.querySelector('main') });",
    'Shop.svelte': `<script>let open = $state(location.search === '?open'); const order = () => { throw new Error('no such order'); };</script>
      <svelte:boundary>
        <button onclick={() => ${OWN_LOG}}>Log</button><button onclick={() => (open = true)}>Crash</button>
        {#if open}{order()}{/if}
        {#snippet failed()}Something went wrong{/snippet}
      </svelte:boundary>`,
  }],
  Angular: angularShop(''),
  "an Angular app's silent ErrorHandler": angularShop('{ provide: ErrorHandler, useClass: class { handleError() {} } }'),
};

for (const [catcher, [packages, files]] of Object.entries(BUILT)) {
  test(`a crash fails a production build where ${catcher} catches it`, async (t) => {
    const app = await install(t, packages, { 'index.html': '<!doctype html><main></main><script type="module" src="/main.js"></script>', ...files });
    await app.build('vite');
    problems(['caught-errors', /no such order/])(await click(app, ['/', '--serve', 'dist'], 'Log', 'Crash'));
    if ('Shop.svelte' in files) problems(['caught-errors', /no such order/])(await click(app, ['/?open', '--serve', 'dist']));
  });
}

test("SvelteKit's error page after a client navigation fails, but its 404 does not", async (t) => {
  const app = await install(t, ['@sveltejs/kit@3.7.0', ...SVELTE], {
    'vite.config.js': "import { sveltekit } from '@sveltejs/kit/vite'; export default { plugins: [sveltekit()] };",
    'src/app.html': '<!doctype html><html><head>%sveltekit.head%</head><body><div>%sveltekit.body%</div></body></html>',
    'src/routes/+layout.svelte': `<script>let { children } = $props();</script>
      <button onclick={() => ${OWN_LOG}}>Log</button> <a href="/server">Server</a> <a href="/client">Client</a> <a href="/absent">Absent</a> {@render children()}`,
    ...Object.fromEntries(['', 'server/', 'client/', 'absent/'].map((route) => [`src/routes/${route}+page.svelte`, '<h1>Shop</h1>'])),
    'src/routes/server/+page.server.js': "export function load() { throw new Error('no such table'); }",
    'src/routes/client/+page.js': "export function load() { throw new Error('no such order'); }",
    'src/routes/absent/+page.server.js': "import { error } from '@sveltejs/kit'; export function load() { error(404, 'No such order'); }",
  });
  await app.build('vite');
  for (const mode of ['preview', 'dev']) {
    const url = await app.listen('vite', mode, '--host', '127.0.0.1');
    const healthy = await click(app, [url], 'Log', 'Log', 'Absent');
    assert.equal(healthy.status, 0, healthy.output);
    problems(['http-5xx', /server\/__data\.json/], ['caught-errors', /no such order/])(await click(app, [url], 'Log', 'Server', 'Client'));
  }
});

test("Next's error page fails, behind loading.js too, but notFound() and redirect() do not", async (t) => {
  const streamed = (route, body) => ({
    [`app/${route}/loading.jsx`]: 'export default () => <p>Loading</p>;',
    [`app/${route}/page.jsx`]: `import { notFound, redirect } from 'next/navigation';
      export const dynamic = 'force-dynamic';
      export default async function Page() { await new Promise((resolve) => setTimeout(resolve, 100)); ${body}; }`,
  });
  const app = await install(t, ['next@16.5.3', ...REACT], {
    'app/layout.jsx': 'export default ({ children }) => <html><body>{children}</body></html>;',
    'app/error.jsx': "'use client'; export default () => <p>Something went wrong</p>;",
    'app/page.jsx': `'use client'; export default () => <button onClick={() => ${OWN_LOG}}>Log</button>;`,
    ...streamed('orders', "throw new Error('no such table')"),
    ...streamed('absent', 'notFound()'),
    ...streamed('moved', "redirect('/')"),
  });
  // A production build takes too long for every run.
  const inProduction = process.env.NEXT_BUILD === '1';
  if (inProduction) await app.build('next');
  const url = await app.listen('next', inProduction ? 'start' : 'dev', '--hostname', '127.0.0.1');
  const healthy = await app.run(['inspect', `${url}/absent`, '--quick', ...['settle', `goto:${url}/moved`, 'click:text=Log'].flatMap((step) => ['--step', step])]);
  assert.equal(healthy.status, 0, healthy.output);
  problems(['caught-errors', /no such table|Server Components render|React error #441/])(await app.run(['inspect', `${url}/orders`, '--quick', '--expect', 'text=Something went wrong']));
});
