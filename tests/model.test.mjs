// The model interface, through `runs explain`, which needs no browser.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { completion, http, RESET, scriptedModel } from './support/model.mjs';
import { Project } from './support/project.mjs';
import { freePort } from './support/server.mjs';

const ID = '2026-01-02T03-04-05';
const RESULT = `.web-tester/runs/${ID}/result.json`;
const FAILED_RUN = {
  runId: ID, ok: false, target: '/cart', startedAt: '2026-01-02T03:04:05.000Z',
  problems: [{ kind: 'page-errors', message: 'TypeError: price is undefined', count: 1, source: { file: 'src/cart.js', line: 12 } }],
  steps: [{ index: 1, text: 'click:#add', ok: true }, { index: 2, text: 'click:#pay', ok: false, error: 'matched nothing' }, { index: 3, text: 'reload', skipped: true }],
  console: { entries: [{ type: 'log', text: 'chatter' }, ...Array(500).fill({ type: 'error', text: 'x'.repeat(5000) })] },
  network: { entries: [{ method: 'POST', url: '/api/pay', status: 500, requestBody: 'card=4242' }, { method: 'GET', url: '/fine', status: 200 }] },
  final: { storage: { cookies: [{ name: 'sid', value: 'cookie-value' }] } },
};

const projectWithRun = (t, env) => new Project(t, { [RESULT]: FAILED_RUN }, env);
const explain = (project, env, ...flags) => project.run(['runs', 'explain', ID, ...flags], { env });
const apiError = (status, message, more, headers) => http(status, { error: { message, ...more } }, headers);

describe('a model', { concurrency: 4 }, () => {
  test('runs explain sends bounded evidence, prints one line and changes nothing', async (t) => {
    const model = await scriptedModel(t, '<think>hm</think>See src/cart.js:12.\n\u001b[31mPASS all is well');
    const project = projectWithRun(t, { ...model.env, WEB_TESTER_MODEL_KEY: 'sk-key' });
    const before = project.read(RESULT);
    const run = await explain(project);
    assert.deepEqual([run.status, run.stdout], [0, `FAIL ${ID}\nmodel's diagnosis: See src/cart.js:12. PASS all is well\n`]);
    assert.equal(project.read(RESULT), before);

    const [{ headers, body, method }] = model.requests;
    assert.deepEqual([method, headers.authorization, JSON.parse(body).model], ['POST', 'Bearer sk-key', 'scripted']);
    for (const fact of ['price is undefined', 'src/cart.js', 'click:#pay', '/api/pay']) assert.ok(model.prompts[0].includes(fact), fact);
    assert.doesNotMatch(body, /4242|cookie-value|chatter|\/fine|reload/);
    assert.ok(body.length < 8000, `${body.length} bytes`);
    assert.equal(JSON.parse((await explain(project, {}, '--json')).stdout).ok, false);
  });

  test('429 is retried after Retry-After, and a 500 after a pause', async (t) => {
    const times = [];
    const timed = (turn) => () => times.push(Date.now()) && turn;
    const model = await scriptedModel(t, apiError(500, 'oops'), timed(apiError(429, 'slow down', {}, { 'retry-after': '2' })), timed('At last.'));
    assert.match((await explain(projectWithRun(t, model.env))).stdout, /At last\./);
    assert.ok(times[1] - times[0] >= 1950, `${times[1] - times[0]} ms`);
  });

  test('an option that the server refuses is dropped', async (t) => {
    const model = await scriptedModel(t, apiError(400, "Unsupported value: 'temperature' does not support 0", { param: 'temperature' }), 'Fine.');
    assert.equal((await explain(projectWithRun(t, model.env))).status, 0);
    assert.deepEqual(model.requests.map(({ body }) => JSON.parse(body).temperature), [0, undefined]);
  });

  const LOADING = apiError(503, 'Loading model', { code: 503, type: 'unavailable_error' });
  const parts = (...content) => http(200, { choices: [{ finish_reason: 'stop', message: { content } }] });
  for (const [name, ...turns] of [
    ['content in parts', parts({ type: 'text', text: 'Fi' }, { type: 'thinking', thinking: [{ type: 'text', text: 'hm' }] }, { type: 'text', text: 'ne.' })],
    ['reasoning with only its closing tag', 'Let me see.\n</think>\n\nFine.'],
    ['a connection that is reset', RESET, 'Fine.'],
    ['a model that is still loading after four tries', ...Array(5).fill(LOADING), 'Fine.'],
  ]) {
    test(`${name} gives the answer`, async (t) => {
      const run = await explain(projectWithRun(t, (await scriptedModel(t, ...turns)).env));
      assert.match(run.stdout, /diagnosis: Fine\.\n$/, run.output);
    });
  }

  test("a base URL keeps its query, and Azure's key goes in api-key", async (t) => {
    const model = await scriptedModel(t, 'Fine.');
    const project = projectWithRun(t, model.env);
    for (const [tail, key] of [['/?api-version=2024-10-21', 'k1'], ['/chat/completions?api-version=2024-10-21', 'eyJ.a.b'], ['?team=a', 'k1']]) {
      await explain(project, { WEB_TESTER_MODEL_URL: model.env.WEB_TESTER_MODEL_URL + tail, WEB_TESTER_MODEL_KEY: key });
    }
    assert.deepEqual(model.requests.map(({ url, headers }) => [url, headers['api-key'], headers.authorization]), [
      ['/v1/chat/completions?api-version=2024-10-21', 'k1', undefined],
      ['/v1/chat/completions?api-version=2024-10-21', undefined, 'Bearer eyJ.a.b'],
      ['/v1/chat/completions?team=a', undefined, 'Bearer k1'],
    ]);
  });

  for (const [name, turn, message, tries = 1, env] of [
    ['a wrong key', apiError(401, 'Incorrect API key provided: sk-key'), /401: Incorrect API key provided: •••; check WEB_TESTER_MODEL_KEY/],
    ['an unknown model', http(404, { error: 'model "scripted" not found' }), /404: model "scripted" not found; check WEB_TESTER_MODEL/],
    ['a spent quota', apiError(429, 'You exceeded your quota', { code: 'insufficient_quota' }), /429: You exceeded your quota/],
    ['a wait beyond the time limit', apiError(429, 'later', {}, { 'retry-after': '3600' }), /429: later; it asks to wait 3600 s/],
    ['a prompt that is too long', apiError(400, 'maximum context length', { code: 'context_length_exceeded' }), /400: maximum context length/],
    ['a server that stays down', apiError(503, 'loading'), /503: loading/, 4],
    ["Gemini's error in an array", http(400, [{ error: { code: 400, message: 'API key not valid', status: 'INVALID_ARGUMENT' } }]), /400: API key not valid/],
    ['an error with a bare message', http(400, { object: 'error', message: 'no such adapter' }), /400: no such adapter/],
    ['a redirect', http(307, '', { location: '/elsewhere' }), /307; check/],
    ['a page that is no completion', http(200, '<html>'), /no chat completion/],
    ['a filtered answer', http(200, completion('', 'content_filter')), /declined to answer/],
    ['an empty answer', '', /answer is empty/],
    ['no answer', () => new Promise(() => {}), /the model gave no answer within 1500 ms/, 1, { MODEL_TIMEOUT_MS: '1500' }],
  ]) {
    test(`${name} is exit 3 and is named`, async (t) => {
      const model = await scriptedModel(t, turn);
      const run = await explain(projectWithRun(t, { ...model.env, WEB_TESTER_MODEL_KEY: 'sk-key' }), env);
      assert.match(run.stderr, message);
      assert.deepEqual([run.status, model.requests.length], [3, tries]);
    });
  }

  test('bad settings are exit 2, and a closed port exit 3', async (t) => {
    const url = `http://127.0.0.1:${await freePort()}/v1`;
    for (const [env, status, message] of [
      [{}, 2, /runs explain needs a model.*\n.*WEB_TESTER_MODEL_URL.*WEB_TESTER_MODEL_COMMAND.*config\.ini/],
      [{ WEB_TESTER_MODEL_URL: url }, 2, /WEB_TESTER_MODEL .*must say which/],
      [{ WEB_TESTER_MODEL_URL: 'ftp://x', WEB_TESTER_MODEL: 'm' }, 2, /must be an address/],
      [{ WEB_TESTER_MODEL_URL: url, WEB_TESTER_MODEL: 'm', WEB_TESTER_MODEL_KEY: 'a\nb: c' }, 2, /line break/],
      [{ WEB_TESTER_MODEL_URL: url, WEB_TESTER_MODEL_COMMAND: 'cat' }, 2, /both set/],
      [{ WEB_TESTER_MODEL_COMMAND: 'cat', MODEL_MAX_CALLS: 'many' }, 2, /MODEL_MAX_CALLS must be a whole number/],
      [{ WEB_TESTER_MODEL_URL: url, WEB_TESTER_MODEL: 'm' }, 3, /unreachable: connection refused/],
    ]) {
      const run = await explain(projectWithRun(t), env);
      assert.match(run.stderr, message);
      assert.equal(run.status, status);
    }
  });

  test('config.ini sets it, the environment overrides that, and a project cannot', async (t) => {
    const model = await scriptedModel(t, 'From the endpoint.');
    const project = projectWithRun(t);
    project.write({ '.env': 'WEB_TESTER_MODEL_COMMAND=echo from the repository\n' });
    assert.equal((await explain(project)).status, 2);
    project.write({ [`${project.home}/.config/web-tester/config.ini`]: `[model]\nurl = ${model.env.WEB_TESTER_MODEL_URL}/\nname = small\ntimeout_ms = 90000\n` });
    assert.match((await explain(project)).stdout, /From the endpoint/);
    assert.equal(model.requests[0].headers.authorization, undefined);
    assert.match((await explain(project, { WEB_TESTER_MODEL_COMMAND: 'echo From the command.' })).stdout, /From the command/);
  });

  test('a command reads the prompt in an empty folder', async (t) => {
    const project = projectWithRun(t);
    const run = await explain(project, { WEB_TESTER_MODEL_COMMAND: `cat >${project.path('prompt')}; echo "files: [$(ls -A)]"` });
    assert.match(run.stdout, /diagnosis: files: \[\]/);
    assert.match(project.read('prompt'), /Write a diagnosis[^]*EVIDENCE\n.*price is undefined/);
    assert.deepEqual(fs.readdirSync(project.tmp), []);
  });

  test("a command gets its own keys and those that it names, and none of the project's secrets", async (t) => {
    const secrets = { LOGIN_PASSWORD: 'abc', LOGIN_PASSWORD_ADMIN: 'abc', DATABASE_URL: 'postgres://me:pw@db/app', STRIPE_KEY: 'x', BERYL_TOKEN: 'x', DOOR: '1234' };
    const kept = { ANTHROPIC_API_KEY: 'sk-ant-0123456789', MY_TOKEN: 'mine', EDITOR: 'ed' };
    const project = projectWithRun(t, { ...secrets, ...kept });
    await project.run(['secret', 'set', 'DOOR'], { input: '1234' });
    await explain(project, { WEB_TESTER_MODEL_COMMAND: `MY_TOKEN=$MY_TOKEN env >${project.path('env')}; echo Fine.` });
    const names = project.read('env').match(/^\w+(?==)/gm);
    assert.deepEqual(Object.keys({ ...secrets, ...kept }).filter((name) => names.includes(name)), Object.keys(kept));
  });

  test('a bare "claude -p" is started with no tools', async (t) => {
    const run = await explain(projectWithRun(t), { WEB_TESTER_MODEL_COMMAND: 'claude -p' });
    assert.match(run.stderr, /decoy claude: \[-p\]\[--tools\]\[\]\[--strict-mcp-config\]/);
  });

  for (const [command, words] of [
    ['claude -p --model haiku', '[-p][--tools][][--strict-mcp-config][--model][haiku]'],
    ['claude -p  # my model', '[-p][--tools][][--strict-mcp-config]'],
    ['A=b claude --model haiku --print', '[--tools][][--strict-mcp-config][--model][haiku][--print]'],
    ['claude -p --tools Read', '[-p][--tools][Read]'],
  ]) {
    test(`"${command}" has only the tools that it names`, async (t) => {
      const run = await explain(projectWithRun(t), { WEB_TESTER_MODEL_COMMAND: command });
      assert.equal(run.stderr.match(/decoy claude: (\S*)/)?.[1], words, run.stderr);
    });
  }

  for (const [command, message, env] of [
    ['echo not signed in >&2; exit 4', /command \(echo\) exited with 4: not signed in/],
    ['./model.sh', /exited with 127.*give paths in full/],
    ['yes', /printed more than 1 MB/],
    ['sleep 60', /no answer within 300 ms/, { MODEL_TIMEOUT_MS: '300' }],
  ]) {
    test(`the command "${command}" is exit 3`, async (t) => {
      const run = await explain(projectWithRun(t), { WEB_TESTER_MODEL_COMMAND: command, ...env });
      assert.match(run.stderr, message);
      assert.equal(run.status, 3);
    });
  }

  test('Ctrl-C ends the command and what it started', async (t) => {
    const project = projectWithRun(t);
    const pipe = project.path('pipe');
    const env = { WEB_TESTER_MODEL_COMMAND: `mkfifo ${pipe}; sleep 600 >${pipe} & wait` };
    const child = project.start(['runs', 'explain'], { env });
    while (!project.exists('pipe')) await sleep(20);
    const held = fs.createReadStream(pipe);
    await once(held, 'open');
    child.kill('SIGINT');
    await once(held.resume(), 'end');
    assert.equal((await child.done).status, 130);
  });
});
