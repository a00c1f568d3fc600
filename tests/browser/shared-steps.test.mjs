// A journey's vars and examples, the steps use: and api:, and --repeat.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

const ODD = 'a "b" \\ >> c&d=</p>{{secret.KEY}}';
const TOKEN = '9f8e7d6c5b4a39281706f5e4d3c2b1a0aa11bb22';
const FORM = '<form action=/found><label>Word <input name=q></label><button>Search</button></form>';
const SEARCH = {
  url: '/',
  vars: { word: 'tea' },
  steps: ['fill:label=Word={{word}}', 'click:role=button[name="Search"]'],
  expectations: ['text=Found'],
};

async function setUp(t, journeys, routes = {}) {
  const site = await serve(t, { '/': FORM, '/found': 'Found', ...routes });
  const files = Object.entries(journeys).map(([name, json]) => [`.web-tester/journeys/${name}.json`, json]);
  const project = new Project(t, { '.web-tester/config.json': { baseUrl: site.origin }, ...Object.fromEntries(files) }, { KEY: 'open-sesame' });
  const words = () => site.requests.filter(({ url }) => url.startsWith('/found')).map(({ query }) => query.get('q'));
  async function run(status, ...args) {
    const done = await project.run(args);
    assert.equal(done.status, status, done.output);
    return done;
  }
  return { site, project, words, run };
}

test('vars fill a journey, and --var overrules them as plain text', async (t) => {
  const { words, run } = await setUp(t, { search: SEARCH });
  await run(0, 'journey', 'search');
  await run(0, 'journey', 'search', '--var', `word=${ODD}`);
  assert.deepEqual(words(), ['tea', ODD]);
  assert.match((await run(2, 'journey', 'search', '--var', `word=${ODD}`, '--save-journey', 'odd')).stderr, /cannot keep --var word/);
  assert.match((await run(2, 'journey', 'search', '--var', 'wort=jug')).stderr, /no journey here has \{\{wort\}\}; did you mean word/);
});

test('each example is an entry, whose command runs that row alone', async (t) => {
  const { project, words, run } = await setUp(t, { search: SEARCH, rows: { url: '/', examples: [{ word: 'jug' }, { word: 7 }], steps: ['use:search'] } });
  const suite = JSON.parse((await run(0, 'journey', 'rows', '--json')).stdout);
  assert.deepEqual(suite.entries.map(({ name }) => name), ['rows [1: word=jug]', 'rows [2: word=7]']);
  assert.match(project.json(`${suite.runDir}/002-rows/result.json`).rerun, /journey rows --example 2$/);
  await run(0, 'journey', 'rows', '--example', '2');
  assert.deepEqual(words(), ['jug', '7', '7']);
});

test('use: passes values down, and cleans up last what it set up first', async (t) => {
  const { words, run } = await setUp(t, {
    search: { ...SEARCH, after: ['goto:/found?q=end-{{word}}'] },
    twice: { url: '/', steps: ['use:search word="{{size}} pot"', 'use:search'] },
    all: { url: '/', steps: ['use:twice size=big', 'api:GET /missing', 'use:search word=never'], after: ['goto:/found?q=own'] },
  });
  await run(1, 'journey', 'all');
  assert.deepEqual(words(), ['big pot', 'tea', 'own', 'end-tea', 'end-big pot']);
});

test('a failure names the inner step and its file, and healing rewrites that file', async (t) => {
  const routes = { '/': (request, response) => response.end(FORM.replace('<button', `<button id=${id}`)) };
  let id = 'go';
  const { project, run } = await setUp(t, { search: { ...SEARCH, steps: ['click:#go'] }, outer: { url: '/', steps: ['use:search', 'use:search'] } }, routes);
  await run(0, 'journey', 'outer');
  id = 'send';
  const outer = project.read('.web-tester/journeys/outer.json');
  assert.match((await run(1, 'journey', 'outer')).stdout, /step 3 click:#go \(\.web-tester\/journeys\/search\.json:7\) matched nothing/);
  assert.match((await run(0, 'journey', 'outer', '--heal')).stdout, /healed \.web-tester\/journeys\/search\.json\n/);
  assert.doesNotMatch(project.read('.web-tester/journeys/search.json'), /#go/);
  assert.equal(project.read('.web-tester/journeys/outer.json'), outer);
});

test('a fault in values or in use: is exit 2, with its place', async (t) => {
  const faults = {
    loop: [{ steps: ['use:back'] }, /back\.json:4: use: goes in a cycle: loop uses back uses loop/],
    unknown: [{ steps: ['use:serch'] }, /no journey "serch".*did you mean search/],
    slip: [{ steps: ['use:search wort=jug'] }, /search has no \{\{wort\}\}; did you mean word/],
    spaces: [{ steps: ['use:search word=tea pot'] }, /spaces\.json:4: .*needs quotes/],
    self: [{ vars: { a: '{{b}}', b: '{{a}}' }, steps: ['fill:input={{a}}'] }, /is made from itself/],
    unset: [{ vars: { a: '{{secret.NONE}}' }, steps: ['fill:input={{a}}'] }, /the secret NONE is not set/],
    ragged: [{ examples: [{ a: '1' }, {}] }, /ragged\.json:7: this row has no "a"/],
    body: [{ steps: ['api:POST /x {"a": }'] }, /body\.json:4: .*its body/],
  };
  const journeys = Object.fromEntries(Object.entries(faults).map(([name, [json]]) => [name, { url: '/', ...json }]));
  const { run } = await setUp(t, { ...journeys, search: SEARCH, back: { url: '/', steps: ['use:loop'] } });
  for (const [name, [, message]] of Object.entries(faults)) assert.match((await run(2, 'journey', name)).stderr, message);
});

test('impact picks a journey when one that it uses has changed', async (t) => {
  const { project, run } = await setUp(t, { search: SEARCH, outer: { url: '/', steps: ['use:search'] }, other: { url: '/' } });
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']]) project.git(...args);
  project.write({ '.web-tester/journeys/search.json': { ...SEARCH, vars: { word: 'jug' } } });
  const { stdout } = await run(0, 'impact', '--base', 'HEAD', '--plan-only');
  assert.deepEqual(stdout.match(/^journey .*/gm), ['journey outer: it uses search, whose file changed', 'journey search: its file changed']);
});

test('api: seeds data with the cookies, and its reply stays text', async (t) => {
  const { site, project, words, run } = await setUp(t, {
    search: SEARCH,
    seed: {
      url: '/posts/{{made.post.id}}',
      vars: { title: 'say "hi"', size: 3 },
      before: ['api:POST /enter', 'api:made=POST /posts {"title": "{{title}}!", "again": {{title}}, "size": {{size}}}', 'api:GET /reply?body={{made.sha1}}'],
      steps: ['use:search word={{made.post.tags.0}}'],
      expectations: ['no-request=POST /posts'],
    },
  }, {
    '/enter': (request, response) => response.setHeader('set-cookie', ['sid=1; HttpOnly; SameSite=Strict', 'csrftoken=c5']).end(),
    '/posts': (request, response) => response.end(`{"post": {"id": 12345678901234567890, "tags": [${JSON.stringify(ODD)}]}, "sha1": "${TOKEN}"}`),
    '/posts/12345678901234567890': 'A post',
  });
  await run(0, 'journey', 'seed');
  const { body, headers } = site.requests.find(({ url }) => url === '/posts');
  assert.deepEqual(JSON.parse(body), { title: 'say "hi"!', again: 'say "hi"', size: 3 });
  assert.deepEqual([headers.cookie, headers['x-csrftoken'], headers['content-type']], ['sid=1; csrftoken=c5', 'c5', 'application/json']);
  assert.deepEqual(words(), [ODD]);
  assert.deepEqual(project.grep(TOKEN), []);
});

test('api: fails on an error status, a sign-in page and a missing member', async (t) => {
  const { site, run } = await setUp(t, {}, { '/post': { post: { id: 1 } }, '/login': 'Sign in', '/private': (request, response) => response.writeHead(302, { location: '/login' }).end() });
  const steps = ['api:PUT /reply?status=422&body=Taken', 'api:POST /private', 'api:GET /post', 'api:GET /{{reply.post.ib}}', `api:POST ${site.otherOrigin}/reply {"a": "{{secret.KEY}}"}`];
  const { result } = await run(1, 'inspect', '/', '--quick', '--keep-going', ...steps.flatMap((step) => ['--step', step]));
  const expected = [/answered with 422/, /sign-in page/, /^$/, /the reply has no "ib"/, /would give a secret/];
  result.steps.forEach(({ error = '' }, index) => assert.match(error, expected[index]));
  assert.deepEqual(result.steps[0].details, ['Taken']);
});

test('a password stays masked through --var, use: and api:, and is saved as a secret', async (t) => {
  const enter = { url: '/', steps: ['fill:#password={{phrase}}'] };
  const { project, run } = await setUp(t, { enter }, { '/': '<input id=password type=password>' });
  const passwords = ['kettle-one', 'kettletwo', 'kettlethree'];
  const flow = ['--var', 'password=kettle-one', '--step', 'fill:#password={{password}}', '--step', 'use:enter phrase=kettletwo', '--step', 'api:POST /reply {"password": "kettlethree"}'];
  const runs = [await run(1, 'inspect', '/missing', '--quick', '--step', 'api:GET /missing', ...flow), await run(0, 'inspect', '/', '--quick', ...flow, '--save-journey', 'kept'), await run(0, 'journey', 'kept')];
  for (const password of passwords) assert.deepEqual([...project.grep(password), ...runs.filter(({ output }) => output.includes(password))], []);
  assert.equal(project.json('.web-tester/journeys/kept.json').steps.length, 3);
});

test("an example's value that is typed as a password is in no name of a file or an entry", async (t) => {
  const examples = [{ word: 'zebra-one' }, { word: `zebra-${'long'.repeat(20)}` }];
  const { project, run } = await setUp(t, { enter: { url: '/enter', examples, steps: ['fill:#word={{word}}'] } }, { '/enter': 'Enter <input id=word type=password>' });
  const { output, dir } = await run(0, 'journey', 'enter');
  assert.doesNotMatch(output + fs.readdirSync(dir), /zebra/);
  assert.deepEqual(project.grep('zebra', dir), []);
});

test('a passphrase in the body of api:, and a token in its path, are saved as secrets', async (t) => {
  const { site, project, run } = await setUp(t, {});
  const body = { password: 'zebra "and" horse' };
  const { output } = await run(0, 'inspect', '/', '--quick', '--step', `api:POST /reply?access_token=${TOKEN} ${JSON.stringify(body)}`, '--save-journey', 'seed');
  assert.doesNotMatch(output, /zebra/);
  assert.deepEqual([...project.grep('zebra'), ...project.grep(TOKEN)], []);
  await run(0, 'journey', 'seed');
  const sent = site.requests.findLast(({ method }) => method === 'POST');
  assert.deepEqual([sent.query.get('access_token'), JSON.parse(sent.body)], [TOKEN, body]);
});

test('--repeat gives each pass rate, and one failure fails the suite', async (t) => {
  let visits = 0;
  const { project, run } = await setUp(t, { steady: { url: '/' }, moody: { url: '/moody' } }, { '/moody': (request, response) => response.writeHead(++visits === 2 ? 500 : 200).end('Hello') });
  const { stdout, dir } = await run(1, 'journey', '--all', '--repeat', '3');
  assert.match(stdout, /pass rate: 66% \(2 of 3\) for moody\npass rate: 100% for 1 other journey\n/);
  assert.deepEqual(project.json(`${dir}/suite.json`).passRates, [{ name: 'moody', passed: 2, runs: 3 }, { name: 'steady', passed: 3, runs: 3 }]);
});
