// A real app with a login and mail: Gitea from conda-forge, on a free loopback port.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { condaPackages } from './packages.mjs';
import { freePort } from './server.mjs';

export { NEEDS_CONDA } from './packages.mjs';

const ADMIN = { username: 'ada', password: 'teatime123', email: 'ada@example.test' };
// Gitea refuses to run as root.
const OWNER = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

function settings(port, smtpPort) {
  const mail = `
[service]
REGISTER_EMAIL_CONFIRM = true
[mailer]
ENABLED = true
PROTOCOL = smtp
SMTP_ADDR = 127.0.0.1
SMTP_PORT = ${smtpPort}
FROM = gitea@example.test`;
  return `[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
${smtpPort ? mail : ''}
`;
}

/**
 * Runs Gitea until test `t` ends, with one administrator. With `smtpPort`, a new account must
 * follow a link that is mailed there. Give the test NEEDS_CONDA.
 * Resolves to { origin, port, username, password, email, signIn, api }: `signIn` is the steps that
 * sign in at /user/login, and `api(method, path, body)` calls /api/v1 as the administrator.
 */
export async function startGitea(t, { smtpPort } = {}) {
  const bin = join(await condaPackages('gitea=1.25.5'), 'bin');
  const home = fs.mkdtempSync(join(tmpdir(), 'wt-gitea-'));
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const config = join(home, 'app.ini');
  fs.writeFileSync(config, settings(port, smtpPort));
  if (OWNER.uid) for (const path of [home, config]) fs.chownSync(path, OWNER.uid, OWNER.gid);

  let server = null;
  t.after(async () => {
    if (server?.kill('SIGKILL')) await once(server, 'close');
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 10 });
  });

  const options = { ...OWNER, cwd: home, env: { PATH: `${bin}:${process.env.PATH}`, HOME: home, GITEA_WORK_DIR: home } };
  const gitea = (...args) => promisify(execFile)(join(bin, 'gitea'), ['--config', config, ...args], options);
  await gitea('migrate');
  await gitea('admin', 'user', 'create', '--admin', ...Object.entries(ADMIN).flatMap(([key, value]) => [`--${key}`, value]));

  let log = '';
  server = spawn(join(bin, 'gitea'), ['--config', config, 'web'], options);
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (log = (log + text).slice(-4000)));
  while (!(await fetch(`${origin}/api/healthz`).catch(() => null))?.ok) {
    if (server.exitCode !== null) throw new Error(`Gitea did not start:\n${log}`);
    await sleep(100);
  }

  const headers = { authorization: `Basic ${btoa(`${ADMIN.username}:${ADMIN.password}`)}`, 'content-type': 'application/json' };
  return {
    origin,
    port,
    ...ADMIN,
    signIn: [`fill:#user_name=${ADMIN.username}`, `fill:#password=${ADMIN.password}`, 'click:role=button[name="Sign In"]'],
    api: (method, path, body) => fetch(`${origin}/api/v1${path}`, { method, headers, body: body && JSON.stringify(body) }),
  };
}
