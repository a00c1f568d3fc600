// A real app with a login: Django's admin, from Debian's python3-django, on a free loopback port.
import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { keepData } from './both-ways.mjs';
import { freePort } from './server.mjs';

const PYTHON = '/usr/bin/python3'; // the one that sees Debian's packages
const ADMIN = { username: 'ada', password: 'teatime123' };

/** Options for a test that calls startDjango: `test(name, NEEDS_DJANGO, …)`. */
export const NEEDS_DJANGO = { skip: spawnSync(PYTHON, ['-c', 'import django']).status !== 0 && 'python3-django is not installed' };

/**
 * Runs a new Django project until test `t` ends, with one administrator.
 * Resolves to { origin, username, password, signIn, requests }: `signIn` is the steps that sign in
 * at /admin/login/, and `requests()` lists each "METHOD PATH" that the server has logged.
 */
export async function startDjango(t) {
  const home = fs.mkdtempSync(join(tmpdir(), 'wt-django-'));
  let server = null;
  t.after(async () => {
    if (server?.kill('SIGKILL')) await once(server, 'close');
    fs.rmSync(home, { recursive: true, force: true });
  });

  const options = { cwd: home, env: { ...process.env, DJANGO_SUPERUSER_PASSWORD: ADMIN.password } };
  const python = (...args) => promisify(execFile)(PYTHON, args, options);
  await python('-m', 'django', 'startproject', 'app', '.');
  await python('manage.py', 'migrate');
  await python('manage.py', 'createsuperuser', '--noinput', '--username', ADMIN.username, '--email', 'ada@example.test');

  const address = `127.0.0.1:${await freePort()}`;
  let log = '';
  server = spawn(PYTHON, ['manage.py', 'runserver', '--noreload', address], options);
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (log += text));
  while (!(await fetch(`http://${address}/`).catch(() => null))) {
    if (server.exitCode !== null) throw new Error(`Django did not start:\n${log}`);
    await sleep(100);
  }
  keepData(t, () => {
    const [data, logged] = [fs.readFileSync(join(home, 'db.sqlite3')), log];
    return () => {
      fs.writeFileSync(join(home, 'db.sqlite3'), data);
      log = logged;
    };
  });
  return {
    origin: `http://${address}`,
    ...ADMIN,
    signIn: [`fill:#id_username=${ADMIN.username}`, `fill:#id_password=${ADMIN.password}`, 'click:[type=submit]'],
    requests: () => log.match(/(?<=")[A-Z]+ \S+(?= HTTP)/g),
  };
}
