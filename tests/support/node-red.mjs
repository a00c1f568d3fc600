// A real app with a socket, drag and drop and a code editor: Node-RED from npm, on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { keepData } from './both-ways.mjs';
import { npmPackages } from './packages.mjs';
import { freePort } from './server.mjs';

/**
 * Runs Node-RED until test `t` ends, with `flows` deployed.
 * Resolves to { origin, folder, flows }: `flows()` resolves to what is deployed now.
 */
export async function startNodeRed(t, { flows = [] } = {}) {
  const program = join(await npmPackages('node-red@4.1.0'), 'node_modules/node-red/red.js');
  const folder = fs.mkdtempSync(join(tmpdir(), 'wt-node-red-'));
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  // The catalogue and the telemetry are on outside hosts.
  const settings = {
    uiHost: '127.0.0.1', uiPort: port, flowFile: 'flows.json', credentialSecret: false,
    editorTheme: { tours: false, palette: { catalogues: [] } }, telemetry: { enabled: false },
  };
  fs.writeFileSync(join(folder, 'settings.js'), `module.exports = ${JSON.stringify(settings)};`);
  fs.writeFileSync(join(folder, 'flows.json'), JSON.stringify(flows));
  const server = spawn(process.execPath, [program, '--userDir', folder, '--no-telemetry'], { cwd: folder, env: { PATH: process.env.PATH, HOME: folder } });
  t.after(async () => {
    if (server.kill('SIGKILL')) await once(server, 'exit');
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  });

  let log = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (log = (log + text).slice(-4000)));
  while (!log.includes('Started flows')) {
    if (server.exitCode !== null) throw new Error(`Node-RED did not start:\n${log}`);
    await sleep(100);
  }
  const readFlows = async () => (await fetch(`${origin}/flows`)).json();
  keepData(t, async () => {
    const body = JSON.stringify(await readFlows());
    return () => fetch(`${origin}/flows`, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
  });
  return { origin, folder, flows: readFlows };
}
