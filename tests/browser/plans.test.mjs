import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertHas, cases } from '../support/cases.mjs';
import { Project } from '../support/project.mjs';
import { freePort, serve } from '../support/server.mjs';
import { startTeamApp } from '../support/team-app.mjs';

const goto = (url) => ({ action: 'goto', url });
const click = (selector, more) => ({ action: 'click', selector, ...more });
const fill = (selector, value) => ({ action: 'fill', selector, value });
const expect = (kind, selector, value) => ({ action: 'expect', expect_kind: kind, selector, value });

async function teamProject(t) {
  const smtpPort = await freePort();
  const app = await startTeamApp(t, smtpPort);
  const project = new Project(t, {
    '.web-tester/config.json': {
      baseUrl: app.origin,
      mail: { smtpPort },
      accounts: { owner: { login: 'login', email: 'owner@example.test', probe: { url: '/boards', expect: 'text=Boards of' } } },
    },
    '.web-tester/journeys/login.json': { steps: [goto('/login'), fill('#email', '{{login_email}}'), fill('#password', '{{login_password}}'), click('button')] },
    '.web-tester/journeys/signup.json': {
      steps: [
        goto('/join'), fill('#email', '{{mailbox_address}}'), fill('#password', '{{login_password}}'), click('button'),
        { action: 'await_email', extract: 'code', capture_as: 'otp' }, fill('#code', '{{otp}}'), click('button'), expect('visible', 'h1'),
      ],
    },
  }, { LOGIN_PASSWORD_OWNER: 'owner-pass-1' });
  let count = 0;
  const run = async (plan, status = 0, env = {}) => {
    const file = `plan-${++count}.json`;
    project.write({ [file]: plan });
    const done = await project.run(['journey', '--file', file], { env });
    assert.equal(done.status, status, done.output);
    return done;
  };
  return { app, project, run, smtpPort };
}

test('an owner invites a guest, who accepts in a browser of their own', async (t) => {
  const { app, project, run } = await teamProject(t);
  const { result, dir } = await run({
    requires_auth: true, auth_mode: 'session', auth_label: 'owner',
    steps: [
      goto('/members'), fill('#guest', '{{inbox_address_2}}'), click('text=Invite'), 'fill:#draft=left here',
      { action: 'sign_in_as', account: 'inbox_address_2' },
      { action: 'await_email', extract: 'link', capture_as: 'invitation', recipient: 'inbox_address_2' },
      goto('{{invitation}}'), click('text=Accept'), expect('visible', 'text=You are on the team'),
      { action: 'sign_in_as', account: 'owner' }, expect('have_value', '#draft', 'left here'),
      goto('/members'), expect('visible', 'text={{inbox_address_2}} joined'),
      'sign-in-as:inbox_address_2', 'expect:text=You are on the team',
    ],
    after: [goto('/members'), click('text=Revoke', { optional: true }), expect('gone', 'li')],
  });
  assert.equal(app.invitations.size, 0);
  assertHas(result.mail, { length: 1, 0: { subject: 'You are invited', step: 5, to: /^wt\w+-2@example\.test$/, text: 'Team Join us <b>' } });
  assert.deepEqual(project.grep('owner-pass-1', project.path('.web-tester')), []);

  const report = await project.run(['inspect', `${dir}/report.html`, '--quick', '--expect', 'text=Team Join us <b>', '--expect', 'text=read by step 5']);
  assert.equal(report.status, 0, report.output);
});

test('two commands at once each create a fresh account, and close it', async (t) => {
  const { app, run } = await teamProject(t);
  const plan = {
    steps: [
      goto('/'), { action: 'create_account' }, expect('visible', 'text=Start your first board'),
      'clear-state', goto('/login'), fill('#email', '{{inbox_address}}'), fill('#password', '{{created_password}}'), click('button'),
      expect('visible', 'text=Boards of {{inbox_address}}'),
    ],
    after: [goto('/profile'), click('text=Close my account', { optional: true })],
  };
  const [one, other] = await Promise.all([run(plan), run(plan)]);
  assert.deepEqual([...app.users.keys()], ['owner@example.test']);
  assert.notEqual(one.result.mail[0].to, other.result.mail[0].to);
  assert.deepEqual(one.result.mail.map(({ subject, step }) => [subject, step]), [['Confirm', 1], ['Welcome', undefined]]);
  assert.doesNotMatch(JSON.stringify(one.result), /Wt7!/);
});

test('journeys side by side share the catcher, and one with no alias reads the login address', async (t) => {
  const { app, project } = await teamProject(t);
  const journey = (email) => ({
    url: '/join',
    steps: [`fill:#email=${email}`, 'fill:#password={{created_password}}', 'click:button', 'await-email:code --from APP@', 'fill:#code={{code}}', 'click:button'],
    expectations: [`text=Boards of ${email}`],
  });
  project.write({ '.web-tester/journeys/alias.json': journey('{{inbox_address}}'), '.web-tester/journeys/fixed.json': journey('{{login_email}}') });
  const run = await project.run(['journey', 'alias', 'fixed', '--concurrency', '2'], { env: { LOGIN_EMAIL: 'Fixed@Example.test' } });
  assert.equal(run.status, 0, run.output);
  assert.deepEqual([...app.users.values()].map(({ verified }) => verified), [true, true, true]);
});

test('wait_until reloads until the report is ready, and stops when it fails', async (t) => {
  const { run } = await teamProject(t);
  const plan = (url) => ({
    steps: [
      goto(url), click('role=button[name="Build report"]'),
      { action: 'wait_until', selector: 'text=Report ready', deadline_s: 600, every_s: 0.1, reload: true, fail_on: ['text=Report failed'] },
      expect('visible', 'a.file'),
    ],
  });
  await run(plan('/reports'));
  assert.match((await run(plan('/reports?broken'), 1)).stdout, /saw the process fail: text=Report failed/);
});

test('after restores a captured value although a step failed, as the account that began', async (t) => {
  const { app, run } = await teamProject(t);
  const { stdout } = await run({
    before: [goto('/'), { action: 'sign_in_as', account: 'owner' }],
    steps: [
      goto('/profile'), { action: 'capture_value', selector: '#title', capture_as: 'was' }, fill('#title', 'Title {{unique}}'), click('text=Save'),
      goto('/members'), fill('#guest', 'guest@example.test'), click('text=Invite'),
      'await-email:link --to inbox_address --deadline 0.2', 'capture-value:skipped=#draft',
    ],
    after: [goto('/profile'), 'expect:url=/login', 'sign-in-as:owner', goto('/profile'), fill('#title', '{{was}}'), 'try:fill:#title={{skipped}}', click('text=Save')],
  }, 1);
  assert.match(stdout, /1 problem[^]*got no mail for wt\w+-1@example.test in 0.2 s\n +mail came for guest@example.test/);
  assert.equal(app.users.get('owner@example.test').title, 'Boss ');
});

test('a plan that cannot run is refused before the browser starts', async (t) => {
  const { project, run } = await teamProject(t);
  for (const [step, pattern] of [
    [{ action: 'swipe' }, /plan-1\.json:\d+: unknown action "swipe"/],
    [click('a', { force: true }), /unknown field "force"/],
    [{ action: 'send_third_party' }, /web-tester remote/],
    [{ action: 'sign_in_as', account: 'ownr' }, /did you mean owner/],
    ['wait-until:text=Done --dedline 3', /slip for --deadline/],
    [{ action: 'await_email' }, /no step types/],
    [fill('a', '{{login_password}}'), /LOGIN_PASSWORD/],
    [{ action: 'wait_until', selector: 'a', fail_on: ['a['] }, /bad selector/],
  ]) {
    assert.match((await run({ steps: [goto('/'), step] }, 2, { WEB_TESTER_BROWSER: '/bin/false' })).stderr, pattern);
  }
  assert.equal(project.exists('.web-tester/runs'), false);
});

test('another program on the mail port, or no Mailpit, is a fault of the set-up', async (t) => {
  const other = await serve(t, {});
  other.server.on('connection', (socket) => socket.on('error', () => {}).write('220 some other server\r\n'));
  for (const [mail, pattern] of [[{ smtpPort: other.port }, /another program listens on port/], [{ mailpit: (await serve(t, {})).origin }, /Mailpit at .* answered 404/]]) {
    const project = new Project(t, { '.web-tester/config.json': { mail } });
    const run = await project.run(['inspect', 'about:blank', '--quick', '--step', 'await-email:--to inbox_address']);
    assert.equal(run.status, 3, run.output);
    assert.match(run.stderr, pattern);
  }
});

cases([
  {
    name: 'gone counts hidden elements, a capture needs something to keep, and a deadline fails',
    html: '<h1> A\n title </h1><i hidden>x</i><input id=empty><input id=copy><input type=password value=prefilled-1>',
    flags: ['--keep-going'],
    env: { EXPECT_TIMEOUT_MS: '200' },
    steps: [
      'capture-text:title=h1', 'capture-value:none=#empty', 'capture-value:pw=[type=password]', 'fill:#copy={{title}}{{none}}{{space}}', 'expect:js=copy.value === "A title "',
      'fill:#copy={{pw}}', 'capture-text:a=#empty', 'fill:#copy={{a}}', 'wait-until:i --deadline 0.2',
    ],
    expect: ['gone=u', 'gone=i'],
    status: 1,
    result: {
      steps: { 4: { ok: true }, 6: { error: /found no text/ }, 7: { error: /got no value/ }, 8: { error: /did not see it in 0.2 s/ } },
      expectations: [{ ok: true }, { ok: false, detail: /still has 1, 0 of them visible/ }],
    },
    check: (run, { project }) => assert.deepEqual(project.grep('prefilled-1'), []),
  },
]);
