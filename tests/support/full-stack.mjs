// One ticket desk, written in four frameworks (tests/apps/fixtures/tickets-*), and the faults that
// tests plant in its server code.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { Repository } from './git.mjs';
import { addNodeModules } from './packages.mjs';
import { REPO } from './project.mjs';
import { freePort } from './server.mjs';

const FIXTURES = join(REPO, 'tests/apps/fixtures');

/** For condaPackages. From 3.12 on, the probe follows Python in another way than it does Debian's. */
export const RECENT_PYTHON = ['python=3.14.8', 'django=5.2'];

/** Steps that work on each of the four, from "/". */
export const FLOWS = {
  add: ['--step', 'fill:label=Title=Buy tea', '--step', 'click:text=Add ticket', '--expect', 'text=Buy tea'],
  count: ['--step', 'click:text=Count', '--expect', 'text=open'],
  archive: ['--step', 'click:text=Archive'],
};

// Each edit is the arguments of Repository.edit. `wording` is harmless, and shows on "/" as
// "Task: Fix the kettle". `branch` is harmless too, in a branch that no flow above takes.
const storeEdits = (store) => ({
  wording: [store, 'Ticket: ', 'Task: '],
  branch: [store, 'Urgent: ', 'Now: '],
  api: [store, 'ticket.open)', 'ticket.state.open)'],
  toast: [store, 'owner.archived', 'keeper.archived'],
  unawaited: [store, 'ticket.title.toLowerCase', 'ticket.name.toLowerCase'],
});

export const STACKS = {
  next: {
    command: 'node_modules/.bin/next dev --hostname 127.0.0.1 --port $PORT',
    packages: ['next@16.5.3', 'react@19.3.1', 'react-dom@19.3.1'],
    store: 'lib/tickets.js',
    edits: {
      ...storeEdits('lib/tickets.js'),
      handler: ['app/actions.js', "get('title')", "get('name')"],
      template: ['app/page.jsx', 'owner.name', 'keeper.name'],
    },
  },
  sveltekit: {
    command: 'node_modules/.bin/vite dev --strictPort --host 127.0.0.1 --port $PORT',
    packages: ['@sveltejs/kit@3.7.0', '@sveltejs/vite-plugin-svelte@7.4.0', 'svelte@5.63.1', 'vite@8.4.6'],
    store: 'src/lib/tickets.js',
    edits: {
      ...storeEdits('src/lib/tickets.js'),
      handler: ['src/routes/+page.server.js', "get('title')", "get('name')"],
      template: ['src/routes/+page.svelte', 'owner.name', 'keeper.name'],
    },
  },
  express: {
    command: 'node --watch server.js',
    packages: ['express@5.3.0', 'ejs@3.1.10'],
    store: 'lib/tickets.js',
    edits: {
      ...storeEdits('lib/tickets.js'),
      handler: ['server.js', 'body.title', 'body.name'],
      template: ['views/index.ejs', 'owner.name', 'keeper.name'],
    },
  },
  django: {
    command: '/usr/bin/python3 manage.py runserver 127.0.0.1:$PORT',
    edits: {
      wording: ['desk/tickets.py', 'Ticket: ', 'Task: '],
      branch: ['desk/tickets.py', 'Urgent: ', 'Now: '],
      api: ['desk/tickets.py', 'ticket["open"]', 'ticket["state"]'],
      toast: ['desk/tickets.py', '["owner"]["archived"]', '["keeper"]["archived"]'],
      unawaited: ['desk/tickets.py', 'ticket["title"].lower', 'ticket["name"].lower'],
      handler: ['desk/views.py', 'get("title")', 'get("name")'],
      template: ['desk/templates/index.html', "url 'add'", "url 'create'"],
    },
  },
};

/**
 * Resolves to a Repository that holds the app and a config that can start it, with `url` and
 * `edits`. Nothing runs yet. `app` adds to the config's `app`.
 */
export async function makeFullStack(t, name, app = {}) {
  const { command, packages, store, edits } = STACKS[name];
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  // Before the project's own clean-up, which a running server would write into.
  t.after(() => repo.run(['app', 'stop']));
  const repo = new Repository(t, {
    '.gitignore': 'node_modules\n.next\n.svelte-kit\n__pycache__\nAGENTS.md\nCLAUDE.md\n.web-tester/runs\n',
    '.web-tester/config.json': { baseUrl: url, app: { command, env: { PORT: String(port) }, timeoutMs: 180_000, ...app } },
    ...(packages && { 'package.json': { type: 'module' } }),
  }, { NEXT_TELEMETRY_DISABLED: '1' });
  fs.cpSync(join(FIXTURES, `tickets-${name}`), repo.dir, { recursive: true });
  if (store) fs.cpSync(join(FIXTURES, 'tickets-store/tickets.js'), repo.path(store));
  if (packages) await addNodeModules(repo.dir, ...packages);
  repo.commit();
  return Object.assign(repo, { url, edits });
}

/** The same, once `app start` has returned. */
export async function startFullStack(t, name, app) {
  const repo = await makeFullStack(t, name, app);
  const started = await repo.run(['app', 'start']);
  assert.equal(started.status, 0, started.output);
  repo.commit();
  return repo;
}
