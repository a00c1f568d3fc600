// The apps of tests/apps/fixtures, each committed to a repository and run by its own dev server.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Repository } from './git.mjs';
import { addNodeModules } from './packages.mjs';
import { REPO } from './project.mjs';
import { freePort } from './server.mjs';

const FIXTURES = join(REPO, 'tests/apps/fixtures');
const REACT = ['react@19.3.1', 'react-dom@19.3.1'];
const VITE = ['vite', '--strictPort', '--host', '127.0.0.1', '--port'];

const APPS = {
  'vite-react': { shop: 'src', command: VITE, packages: ['vite@8.4.6', '@vitejs/plugin-react@6.4.0', ...REACT] },
  next: { shop: 'app', command: ['next', 'dev', '--hostname', '127.0.0.1', '--port'], packages: ['next@16.5.3', ...REACT] },
  'vite-sfc': { command: VITE, packages: ['vite@8.4.6', 'vue@3.5.48', '@vitejs/plugin-vue@6.1.2', 'svelte@5.63.1', '@sveltejs/vite-plugin-svelte@7.4.0'] },
  'vite-tailwind': { command: VITE, packages: ['vite@8.4.6', '@tailwindcss/vite@4.3.5', 'tailwindcss@4.3.5'] },
  webpack: { command: ['webpack', 'serve', '--host', '127.0.0.1', '--port'], packages: ['webpack@5.114.5', 'webpack-cli@8.0.0', 'webpack-dev-server@6.4.1'] },
};

/** Polls until `test` resolves to something truthy. */
export async function until(test, describe) {
  for (const end = Date.now() + 120_000; !(await test().catch(() => false)); await sleep(25)) {
    if (Date.now() > end) throw new Error(`still waiting for ${describe()}`);
  }
}

/**
 * Resolves to a Repository with the app in `folder`, whose base URL is the running server. It also
 * has `url`, and `serves(path)`, the text of the server's answer.
 */
export async function startApp(t, name, folder = '.') {
  const { shop, command: [program, ...args], packages } = APPS[name];
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const servers = [];
  // Before the project's own clean-up, which a running server would write into.
  t.after(() => Promise.all(servers.filter((server) => server.exitCode === null).flatMap((server) => [once(server, 'exit'), process.kill(-server.pid, 'SIGKILL')])));
  const repo = new Repository(t, {
    '.gitignore': 'node_modules\n.next\nAGENTS.md\nCLAUDE.md\n',
    [`${folder}/package.json`]: { type: 'module' },
  }, { WEB_TESTER_BASE_URL: url, NEXT_TELEMETRY_DISABLED: '1' });
  const dir = repo.path(folder);
  fs.cpSync(join(FIXTURES, name), dir, { recursive: true });
  if (shop) fs.cpSync(join(FIXTURES, 'react-shop'), join(dir, shop), { recursive: true });
  await addNodeModules(dir, ...packages);

  let log = '';
  const server = spawn(join(dir, 'node_modules/.bin', program), [...args, String(port)], { cwd: dir, env: repo.env, detached: true });
  servers.push(server);
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (log += text));
  await until(async () => (await fetch(url)).ok, () => `${name}:\n${log}`);
  repo.commit();
  return Object.assign(repo, { url, serves: async (path, options) => (await fetch(url + path, options)).text() });
}
