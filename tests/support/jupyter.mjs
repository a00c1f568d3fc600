// A real app with sockets, workers and a large bundle: JupyterLab from conda-forge, on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { keepData } from './both-ways.mjs';
import { condaPackages } from './packages.mjs';
import { freePort } from './server.mjs';

export { NEEDS_CONDA } from './packages.mjs';

const TOKEN = 'teatime123teatime123';
// Without these, it asks outside hosts for news, updates and extensions.
const OFFLINE = ['--LabApp.news_url=None', '--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate', '--LabApp.extension_manager=readonly'];

/**
 * Runs JupyterLab until test `t` ends. Give the test NEEDS_CONDA.
 * Resolves to { origin, token, lab, folder }: `lab` is the path that signs in and opens the
 * workspace, and `folder` holds the files that it shows.
 */
export async function startJupyter(t) {
  const bin = join(await condaPackages('jupyterlab=4.6'), 'bin');
  const home = fs.mkdtempSync(join(tmpdir(), 'wt-jupyter-'));
  const folder = join(home, 'work');
  fs.mkdirSync(folder);
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const server = spawn(join(bin, 'jupyter-lab'), [
    '--no-browser', '--allow-root', '--ip=127.0.0.1', `--port=${port}`, '--ServerApp.port_retries=0', `--IdentityProvider.token=${TOKEN}`, ...OFFLINE,
  ], { cwd: folder, env: { PATH: `${bin}:${process.env.PATH}`, HOME: home } });
  t.after(async () => {
    // SIGTERM lets it end its kernels, which are in process groups of their own.
    if (server.kill('SIGTERM')) await once(server, 'exit');
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 10 });
  });

  let log = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (log = (log + text).slice(-4000)));
  while (!(await fetch(`${origin}/api`).catch(() => null))?.ok) {
    if (server.exitCode !== null) throw new Error(`JupyterLab did not start:\n${log}`);
    await sleep(100);
  }
  keepData(t, () => () => fs.rmSync(join(home, '.jupyter/lab/workspaces'), { recursive: true, force: true }));
  return { origin, token: TOKEN, lab: `/lab?token=${TOKEN}`, folder };
}
