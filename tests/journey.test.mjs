// What is refused before a browser starts. No browser could: its path leads nowhere.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from './support/project.mjs';

const NO_BROWSER = { WEB_TESTER_BROWSER: '/no/such/browser' };
const GOOD = { url: '/', steps: [], groups: ['Smoke'] };
const journey = (content, name = 'a') => ({ [`.web-tester/journeys/${name}.json`]: content });
const config = (content) => ({ '.web-tester/config.json': content });
const account = (login, expect = 'text=Hi') => config({ accounts: { admin: { login, probe: { url: '/', expect } } } });

test('journey lists each file, and a broken one with its fault', async (t) => {
  const project = new Project(t, {
    ...journey('\ufeff\r\n{ "description": "Pays", "url": " /pay ", "steps": [" reload "], "groups": ["a", "b"], "_by": 1, "name": "Pay" }\r\n', 'pay'),
    ...journey({ url: '/', steps: [], quarantined: true }, 'home'),
  });
  const listed = await project.run(['journey']);
  assert.deepEqual([listed.status, listed.stdout], [0, 'home  / (quarantined)\npay   Pays [a, b]\n']);
  project.write(journey('{', 'bad'));
  const { status, stdout } = await project.run(['journey', '--json']);
  assert.equal(status, 2);
  assert.deepEqual(JSON.parse(stdout).journeys.map(({ name, url, error }) => [name, url, Boolean(error)]), [['bad', undefined, true], ['home', '/', false], ['pay', '/pay', false]]);
});

for (const [name, files, args, message] of [
  ['bad JSON', journey('{\n"url": "/",\n"steps": [],\n}'), ['a'], /a.json:4: not valid JSON: a comma/],
  ['a mistyped key', journey({ url: '/', expectation: [] }), ['a'], /a.json:3: unknown key "expectation"; did you mean expectations/],
  ['a key given twice', journey('{"url": "/", "steps": [],\n"steps": []}'), ['a'], /a.json:2: "steps" is given twice/],
  ['a mistyped step', journey({ url: '/', steps: ['reload', 'clik:a'] }), ['a'], /a.json:5: .*did you mean click/],
  ['a bad expectation', journey({ url: '/', expectations: ['txt=a'] }), ['a'], /a.json:4: .*did you mean text/],
  ['a bad failOn', journey({ url: '/', failOn: 'http-6xx' }), ['a'], /a.json:3: .*http-6xx/],
  ['a wrong type', journey({ url: '/', quarantined: 'yes' }), ['a'], /a.json:3: "quarantined" must be true or false/],
  ['no url', journey({ steps: ['reload'] }), ['a'], /a.json:1: a journey needs a "url"/],
  ['too many steps', journey({ url: '/', steps: Array(1001).fill('reload') }), ['a'], /a.json:1004: .*at most 1,000 steps/],
  ['an unknown device', journey({ url: '/', device: 'tablit' }), ['a'], /a.json:3: .*did you mean tablet/],
  ['an unknown account', { ...journey({ url: '/', account: 'admn' }), ...account('a') }, ['a'], /a.json:3: .*did you mean admin/],
  ['an unset secret late in a suite', { ...journey(GOOD), ...journey({ url: '/', steps: ['fill:a={{secret.PW}}'] }, 'z') }, ['--all'], /z.json: .*secret set PW/],
  ['a broken journey in a suite', { ...journey(GOOD), ...journey('[]', 'z') }, ['--group', 'smoke'], /z.json:1: the file must be an object/],
  ['a mistyped name', journey(GOOD, 'checkout'), ['chekout'], /did you mean checkout/],
  ['a name outside the folder', { ...journey(GOOD), '.web-tester/x.json': GOOD }, ['../x'], /cannot be the name of a journey/],
  ['--all with no journeys', {}, ['--all'], /no journeys in/],
  ['a group that matches nothing', journey(GOOD), ['--group', 'smoke', '--group', 'smok'], /"smok" among its "groups"; did you mean Smoke/],
  ['suite flags with no selection', journey(GOOD), ['--junit', 'out.xml'], /--junit needs journeys to run/],
  ['saving from a suite', journey(GOOD), ['--all', '--save-session'], /for one journey/],
  ['saving outside the folder', journey(GOOD), ['a', '--save-journey', '../x'], /cannot be the name of a journey/],
  ['saving over a broken file', { ...journey(GOOD), ...journey('{', 'b') }, ['a', '--save-journey', 'b'], /will not replace.*b.json:1/],
  ['two logins', journey(GOOD), ['a', '--no-session', '--session', 's.json'], /only one of/],
  ['a missing session file', journey(GOOD), ['a', '--session', 's.json'], /s.json: No such file/],
  ['a file that is no session', { ...journey(GOOD), 's.json': { cookie: [] } }, ['a', '--session', 's.json'], /s.json:2: .*did you mean cookies/],
  ['the default account with no saved login', journey({ url: '/', account: 'default' }), ['a'], /none is saved/],
  ["an account's missing journey", { ...journey(GOOD), ...account('login') }, ['a', '--account', 'admin'], /config.json:4: no journey "login"/],
  ['a negative probe', { ...journey(GOOD), ...account('a', 'no-text=Sign in') }, ['a'], /config.json:7: a probe must expect something/],
  ['a mistyped setting', { ...journey(GOOD), ...config({ app: { comand: 'x' } }) }, ['a'], /config.json:3: .*did you mean command/],
  ['a mistyped environment', { ...journey(GOOD), ...config({ environments: { staging: {} } }) }, ['a', '--env', 'stagin'], /did you mean staging/],
  ['a header with a line break', { ...journey(GOOD), ...config({ environments: { e: { headers: { A: 'b\nC: d' } } } }) }, ['a'], /config.json:5: .*line break/],
]) {
  test(`journey refuses ${name}`, async (t) => {
    const project = new Project(t, files, NO_BROWSER);
    const run = await project.run(['journey', ...args]);
    assert.equal(run.status, 2, run.output);
    assert.match(run.stderr, message);
    assert.equal(run.stdout, '');
  });
}

test('a journey with step objects takes the settings of any other', async (t) => {
  const steps = [{ action: 'goto', url: '/cart' }, { action: 'click', selector: '#buy' }];
  const project = new Project(t, journey({ steps, locale: 'de-DE', reducedMotion: false, mask: ['time'] }));
  const { status, stdout } = await project.run(['journey']);
  assert.deepEqual([status, stdout], [0, 'a  /cart\n']);
});
