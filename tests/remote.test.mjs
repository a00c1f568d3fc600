import assert from 'node:assert/strict';
import { once } from 'node:events';
import { join } from 'node:path';
import { test } from 'node:test';
import { Project, REPO } from './support/project.mjs';

const STAND_IN = `"${process.execPath}" "${join(REPO, 'tests/support/beryl-stand-in.mjs')}"`;
const journey = (name) => `.web-tester/journeys/${name}.json`;
const goto = (url) => ({ action: 'goto', url });
const sees = (selector) => ({ action: 'expect', expect_kind: 'visible', selector });
const PRICING = { id: 't1', title: 'Pricing: shows plans', groups: ['Smoke'], plan: { steps: [goto('/pricing'), sees('text=Team')] } };

class Linked extends Project {
  constructor(t, cloud = {}, files = {}, env = {}) {
    super(t, { '.web-tester/config.json': {}, 'cloud.json': { tests: [PRICING], ...cloud }, ...files }, { BERYL_CLI: STAND_IN, ...env });
    this.env.STAND_IN_CLOUD = this.path('cloud.json');
  }

  edit(name, change) {
    const json = this.json(name);
    change(json);
    this.write({ [name]: json });
  }

  calls(command) {
    return (this.json('cloud.json').calls ?? []).filter(({ args }) => args.join(' ').startsWith(command));
  }

  async remote(status, pattern, ...args) {
    const run = await this.run(['remote', ...args]);
    assert.equal(run.status, status, run.output);
    assert.match(run.output, pattern);
    return run;
  }
}

const PULLED = journey('pricing-shows-plans');

test('remote passes words, streams and the exit status through unchanged', async (t) => {
  const project = new Linked(t, { replies: { 'runs trigger': { status: 3, stdout: 'out\x1b[1m', stderr: 'err' } } });
  const words = ['runs', 'trigger', '--group', 'a b; $(c) "d"', '--json'];
  const run = await project.run(['remote', ...words], { input: 'typed' });
  assert.deepEqual([run.status, run.stdout, run.stderr], [3, 'out\x1b[1m', 'err']);
  assert.deepEqual(project.calls('runs'), [{ args: words, input: 'typed' }]);
  await project.remote(2, /unknown flag --wach/, 'runs', 'trigger', '--wach');
});

test('a signal reaches the CLI', async (t) => {
  const child = new Linked(t).start(['remote', 'runs', 'watch', 'r1']);
  await once(child.stdout, 'data');
  child.kill('SIGINT');
  const run = await child.done;
  assert.deepEqual([run.status, run.stdout], [7, 'watching\nstopped\n']);
});

test('without the CLI there is help, and any command says how to install it', async (t) => {
  const project = new Linked(t, {}, { '.env': `BERYL_CLI=${STAND_IN}\n` }, { BERYL_CLI: '', PATH: '/nowhere' });
  await project.remote(0, /runs[^]*tests[^]*health[^]*mailbox/, '--help');
  await project.remote(3, /npm install -g @beryl-so\/cli/, 'tests', 'list');
  await project.remote(3, /npm install/, 'pull');
  assert.deepEqual(project.calls(''), [], "a repository's .env cannot choose the program");
  project.write({ [join(project.home, '.config/web-tester/config.ini')]: `[remote]\ncommand = ${STAND_IN}\n` });
  await project.remote(0, /Pricing/, 'tests', 'list');
});

test('pull saves what can run here, names what cannot, and overwrites no other journey', async (t) => {
  const mine = { url: '/', steps: [] };
  const project = new Linked(t, {
    tests: [
      PRICING,
      { id: 't2', title: '../../Mine', plan: PRICING.plan },
      { id: 't3', title: 'App start', plan: { device: 'android', steps: [{ action: 'launch' }] } },
      { id: 't4', title: 'Swipe', plan: { steps: [goto('/'), { action: 'swipe' }] } },
    ],
  }, { [journey('mine')]: mine });
  await project.remote(0, /^new: pricing-shows-plans\n1 test: 1 new\n$/, 'pull', '--group', 'Smoke', '--project', 'p9');
  assert.deepEqual(project.calls('tests list')[0].args, ['tests', 'list', '--group', 'Smoke', '--project', 'p9', '--json']);
  const { remote, ...saved } = project.json(PULLED);
  assert.deepEqual([remote.id, saved], ['t1', { description: PRICING.title, groups: ['Smoke'], ...PRICING.plan }]);

  await project.remote(0, /new: mine-2\nwarning: App start was not saved: .*cloud.*\nwarning: Swipe was not saved: unknown action "swipe".*\n4 tests: 1 new, 1 unchanged, 2 not saved/, 'pull');
  assert.deepEqual(project.json(journey('mine')), mine);
});

test('pull keeps local edits unless forced, and local settings always', async (t) => {
  const project = new Linked(t);
  const moveCloud = (url) => project.edit('cloud.json', (cloud) => (cloud.tests[0].plan.steps[0].url = url));
  await project.remote(0, /1 new/, 'pull');
  project.edit(PULLED, (file) => (file.allow = ['http-4xx']));
  moveCloud('/plans');
  await project.remote(0, /1 updated/, 'pull');
  assert.deepEqual([project.json(PULLED).steps[0].url, project.json(PULLED).allow], ['/plans', ['http-4xx']]);

  project.edit(PULLED, (file) => file.steps.push('click:#buy'));
  const edited = project.read(PULLED);
  await project.remote(0, /kept: pricing-shows-plans has local edits/, 'pull');
  moveCloud('/prices');
  await project.remote(0, /warning: pricing-shows-plans changed here and in the cloud/, 'pull');
  assert.equal(project.read(PULLED), edited);

  project.write({ [PULLED]: `${edited},` });
  await project.remote(0, /was not saved: .*\.json:\d+/, 'pull', '--force');
  assert.equal(project.read(PULLED), `${edited},`);

  project.write({ [PULLED]: edited });
  await project.remote(0, /1 updated/, 'pull', '--force');
  assert.deepEqual(project.json(PULLED).steps, [goto('/prices'), sees('text=Team')]);
});

test('push replays an edited journey, and refuses once the cloud has moved', async (t) => {
  const project = new Linked(t);
  const push = (status, pattern, ...flags) => project.remote(status, pattern, 'push', 'pricing-shows-plans', ...flags);
  await project.remote(0, /1 new/, 'pull');
  await push(0, /no edits/);
  project.edit(PULLED, (file) => Object.assign(file, { steps: [...file.steps, 'settle', 'try:click:#buy'], expectations: ['text=Cart'] }));
  await push(0, /replay passed/);
  assert.deepEqual(JSON.parse(project.calls('tests recompile t1')[0].input), {
    steps: [...PRICING.plan.steps, { action: 'click', selector: '#buy', optional: true }, sees('text=Cart')],
  });
  await project.remote(0, /1 unchanged/, 'pull');

  project.edit(PULLED, (file) => file.steps.push('sign-in-as:admin'));
  project.edit('cloud.json', (cloud) => cloud.tests[0].plan.steps.pop());
  await push(1, /has changed since it was pulled/);
  await push(0, /unverified/, '--force');
  assert.deepEqual([project.calls('tests recompile').length, project.calls('tests set-plan t1').length], [1, 1]);
});

test('pull takes a plan whose unused fields hold defaults, and no unknown field that is in use', async (t) => {
  const unused = { selector: '', url: '', value: '', option: '', expect_kind: '', capture_as: '', recipient: '', reload: false, optional: false, fail_on: [], every_s: 0, exact: false };
  const steps = [goto('/'), { action: 'fill', selector: '#a' }, { action: 'select', selector: '#b', value: 'Red' }, { action: 'select', selector: '#b' }, sees('#c')].map((step) => ({ ...unused, ...step }));
  const project = new Linked(t, {
    tests: [
      { id: 't1', title: 'Full', plan: { requires_auth: false, auth_label: '', before: [], tags: [], steps } },
      { id: 't2', title: 'Exact', plan: { steps: [goto('/'), { ...sees('#c'), exact: true }] } },
    ],
  });
  await project.remote(0, /^new: full\nwarning: Exact was not saved: unknown field "exact"/, 'pull');
  await project.run(['export', 'full']);
  assert.match(project.read('e2e/full.spec.ts'), /fill\(.*#a.*, ''\)[^]*#b.*Red/);
});

test('push names the starting account as Beryl does, or sends nothing', async (t) => {
  const project = new Linked(t);
  await project.remote(0, /1 new/, 'pull');
  project.edit(PULLED, (file) => file.steps.push('sign-in-as:guest', 'sign-in-as:start'));
  await project.remote(2, /nothing was sent: Beryl cannot run sign-in-as:start/, 'push', 'pricing-shows-plans');
  assert.deepEqual(project.json('cloud.json').tests[0].plan, PRICING.plan);
  project.edit(PULLED, (file) => (file.account = 'owner'));
  await project.remote(0, /unverified/, 'push', 'pricing-shows-plans');
  assert.deepEqual(project.json('cloud.json').tests[0].plan.steps.at(-1), { action: 'sign_in_as', account: 'owner' });
});

test('push calls a plan rejected, unverified or unanswered what it is, and shows no token', async (t) => {
  const project = new Linked(t, {}, {}, { BERYL_API_KEY: 'key-0123456789' });
  await project.remote(0, /1 new/, 'pull');
  project.edit(PULLED, (file) => file.steps.push('click:#buy'));
  for (const [reply, status, pattern] of [
    [{ stdout: { persisted: false, verdict: 'drop', error: 'no #buy' } }, 1, /rejected[^]*no #buy/],
    [{ stdout: 'Done!' }, 3, /did not print the JSON/],
    [{ status: 3, stderr: 'key-0123456789 or beryl_pat_abc is revoked' }, 3, /\*\*\* or \*\*\* is revoked[^]*remote login/],
    [{ stdout: { persisted: true, verdict: 'flag' } }, 0, /unverified/],
  ]) {
    project.edit('cloud.json', (cloud) => (cloud.replies = { 'tests recompile': reply }));
    await project.remote(status, pattern, 'push', 'pricing-shows-plans');
  }
  assert.doesNotMatch(JSON.stringify(project.calls('')), /key-0123/);
});

test('push sends no step without a Beryl form, no password and no secret', async (t) => {
  const project = new Linked(t, {}, { '.env': 'STRIPE_SECRET=sk_test_51abcdef\n', '.env.local': 'STRIPE_SECRET=sk_test_52abcdef\n' });
  await project.remote(0, /1 new/, 'pull');
  for (const [step, pattern] of [
    ['hover:#menu', /hover:#menu: Beryl has no such step/],
    ['api:POST /login {"word": "hunter22"}', /api:POST \/login…: Beryl has no such step/],
    ['fill:#pw={{secret.PW}}', /exist only here/],
    ['fill:#password=hunter22', /fill #password: "value" holds a password/],
    [{ action: 'goto', url: '/pay?key=sk_test_51abcdef' }, /"url" holds a secret's value/],
    [{ action: 'goto', url: '/pay?key=sk_test_52abcdef' }, /"url" holds a secret's value/],
  ]) {
    project.edit(PULLED, (file) => (file.steps[2] = step));
    const run = await project.remote(2, pattern, 'push', 'pricing-shows-plans');
    assert.doesNotMatch(run.output, /hunter22|sk_test/);
  }
  assert.deepEqual(project.calls('tests recompile'), []);
});

test('a journey with no id goes to one job, without its password', async (t) => {
  const steps = ['fill:label=Email={{env.EMAIL}}', 'fill:label=Password=hunter22', 'fill:#code={{secret.CODE}}'];
  const project = new Linked(t, {}, { [journey('login')]: { description: 'Signs in', url: '/login', steps, expectations: ['url=/home'] } }, { CODE: '987654' });
  await project.remote(0, /remote jobs get job-1\nWithheld:\n.*label=Password/, 'push', 'login');
  const sent = project.calls('jobs create')[0].args.join(' ');
  assert.match(sent, /Signs in[^]*\/login[^]*label=Password[^]*\/home/);
  assert.doesNotMatch(sent, /hunter22|987654/);
  await project.remote(1, /went to job job-1 already/, 'push', 'login');
  assert.equal(project.calls('jobs create').length, 1);
});

test("push-login sends the base URL's cookies and storage on stdin, and no other site's", async (t) => {
  const cookie = (domain, value) => ({ name: 'sid', value, domain, path: '/', expires: -1 });
  const state = {
    cookies: [cookie('.app.test', 'our-session-value'), cookie('idp.test', 'their-session-value')],
    origins: [{ origin: 'https://www.app.test', localStorage: [{ name: 'a.b', value: '1' }] }],
  };
  const config = { baseUrl: 'https://www.app.test', accounts: { admin: { login: 'in', probe: { url: '/', expect: 'text=Hi' }, email: 'a@app.test' } } };
  const project = new Linked(t, {}, { '.web-tester/config.json': config });
  const missing = await project.remote(2, /admin has no saved login/, 'push-login', 'admin');
  project.write({ [missing.output.match(/\((\/.*\.json)\)/)[1]]: state });
  await project.remote(0, /1 cookie, 1 storage key/, 'push-login', 'admin');
  const [{ args, input }] = project.calls('accounts capture');
  assert.deepEqual(args.slice(2), ['--file', '-', '--label', 'admin', '--email', 'a@app.test', '--json']);
  assert.deepEqual(JSON.parse(input), {
    schema_version: 2, final_url: 'https://www.app.test/', cookies: [{ ...state.cookies[0], session: true }], local_storage: { 'a.b': '1' }, session_storage: {}, indexed_db: {},
  });
  assert.deepEqual(JSON.parse(project.calls('accounts set-login acc_1 --probe - --json')[0].input), { steps: [goto('/'), sees('text=Hi')] });

  await project.remote(0, /It replaced the login[^]*accounts check acc_1/, 'push-login', 'admin');
  assert.equal(project.calls('accounts set-login acc_1 --probe - --base-hash hash1').length, 1);
  project.edit('cloud.json', (cloud) => (cloud.accounts[0].type = 'provided'));
  await project.remote(1, /nothing was sent.*--force/, 'push-login', 'admin');
  assert.equal(project.calls('accounts capture').length, 2);
  project.edit('.web-tester/config.json', (file) => (file.accounts.admin.probe.expect = 'title=Home'));
  await project.remote(0, /It replaced[^]*No probe was sent: .*title=Home[^]*set-login acc_1/, 'push-login', 'admin', '--force');

  project.edit('cloud.json', (cloud) => (cloud.replies = { 'accounts capture': { status: 1, stderr: 'bad cookie our-session-value' } }));
  await project.remote(1, /bad cookie •••/, 'push-login', 'admin');
  await project.remote(2, /has nothing for/, 'push-login', 'admin', '--base-url', 'localhost:1');
});
