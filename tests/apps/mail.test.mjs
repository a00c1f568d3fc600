import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { NEEDS_CONDA, startGitea } from '../support/gitea.mjs';
import { condaPackages } from '../support/packages.mjs';
import { Project } from '../support/project.mjs';
import { freePort } from '../support/server.mjs';
import { sendMail } from '../support/team-app.mjs';

const SIGN_UP = {
  url: '/user/sign_up',
  steps: [
    'fill:#user_name=u{{unique}}',
    'fill:#email={{inbox_address}}',
    'fill:#password={{created_password}}',
    'fill:#retype={{created_password}}',
    'click:role=button[name="Register Account"]',
    'await-email:link',
    'goto:{{link}}',
    'fill:[name=password]={{created_password}}',
    'click:role=button[name="Confirm Password"]',
  ],
  expectations: ['text=Account has been activated'],
  after: [
    'goto:/user/settings/account',
    'fill:#delete-form [name=password]={{created_password}}',
    'click:role=button[name="Confirm Deletion"]',
    'click:.modal >> role=button[name="Yes"]',
    'expect:selector=role=link[name="Sign In"]',
  ],
};

async function startMailpit(t, project, smtpPort) {
  const address = `127.0.0.1:${await freePort()}`;
  const flags = ['--listen', address, '--smtp', `127.0.0.1:${smtpPort}`, '--disable-version-check', '--smtp-disable-rdns'];
  const server = spawn(join(await condaPackages('mailpit=1.30.1'), 'bin/mailpit'), flags, { env: project.env, stdio: 'ignore' });
  t.after(() => server.kill('SIGKILL'));
  while (!(await fetch(`http://${address}/readyz`).catch(() => null))?.ok) {
    assert.equal(server.exitCode, null, 'Mailpit did not start');
    await sleep(50);
  }
  return `http://${address}`;
}

test('on Gitea, a journey signs up, follows the mailed link and deletes the account', NEEDS_CONDA, async (t) => {
  const smtpPort = await freePort();
  const gitea = await startGitea(t, { smtpPort });
  const project = new Project(t, { '.web-tester/journeys/register.json': SIGN_UP });
  const signUp = async (mail) => {
    project.write({ '.web-tester/config.json': { baseUrl: gitea.origin, mail } });
    const run = await project.run(['journey', 'register']);
    assert.equal(run.status, 0, run.output);
    assert.match(run.result.mail[0].subject, /activate your account/);
    assert.deepEqual((await (await gitea.api('GET', '/admin/users')).json()).map(({ login }) => login), [gitea.username]);
  };

  await t.test('through the catcher', () => signUp({ smtpPort }));
  const mailpit = await startMailpit(t, project, smtpPort);
  await t.test('through Mailpit', () => signUp({ mailpit }));

  await t.test("Mailpit's earlier mail is never read", async () => {
    await sendMail(smtpPort, 'fixed@example.test', 'Subject: Old\r\n\r\nYour code is 123456');
    const run = await project.run(['inspect', 'about:blank', '--quick', '--step', 'await-email:code --to fixed@example.test --deadline 0.3']);
    assert.equal(run.status, 1, run.output);
    assert.match(run.stdout, /nothing reached Mailpit/);
  });
});
