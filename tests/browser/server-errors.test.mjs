// What a server's exceptions mean for the verdict, when only its log or its reply tells of them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { Repository } from '../support/git.mjs';
import { serve } from '../support/server.mjs';

const CART = "def add(cart)\n  pay(cart, 'pay-key-77')\nend\n";

/** A stand-in for a server started by hand, whose /buy does what `buy` says. */
async function setUp(t, buy, app = { log: 'server.log' }) {
  const log = (text) => fs.appendFileSync(repo.path('server.log'), `${text}\n`);
  const { origin } = await serve(t, {
    '/': `<script>
      const stopper = new AbortController();
      async function buy() {
        window.reply = await fetch('/buy', { method: 'POST', signal: stopper.signal });
        ${buy.endless ? '' : 'await reply.json();'}
      }</script><button onclick="buy()">Buy</button>`,
    '/buy': (request, response) => {
      const { status = 200, body = '{}', logged, delayMs = 0, endless, dropped } = buy;
      setTimeout(() => {
        if (logged) log(logged);
        if (dropped) return response.destroy();
        response.writeHead(status, { 'content-type': body[0] === '<' ? 'text/html' : 'application/json' })[endless ? 'write' : 'end'](body);
      }, delayMs);
    },
  });
  const config = { baseUrl: origin, app: { ...app, env: { KEY: '{{secret.KEY}}' } } };
  const repo = new Repository(t, { '.web-tester/config.json': config, '.gitignore': '*.log', 'app/cart.rb': CART, 'cart.go': 'package main\n', 'vendor/gem.rb': 'x\n' }, { KEY: 'pay-key-77' });
  log("RuntimeError (from before the run):\napp/cart.rb:1:in `add'");
  return Object.assign((...flags) => repo.run(['inspect', '/', '--quick', '--step', 'click:button', ...flags]), { repo });
}

const TRACE = "NoMethodError (no pay):\nvendor/gem.rb:1:in `call'\n/srv/shop/app/cart.rb:2:in `add'";
const found = (run) => [...run.result.problems, ...run.result.warnings].map(({ kind, source }) => `${kind} ${source?.file}:${source?.line}`);

test("a 500 gets its line from app.log, masked, and the page's JSON error is folded into it", async (t) => {
  const run = await (await setUp(t, { status: 500, body: '', logged: TRACE }))();
  assert.match(run.stdout, /^FAIL \/: 1 problem .*\n1. step 1 click:button: 500 from POST \/buy\n {3}the server threw NoMethodError \(no pay\)\n {3}app\/cart.rb:2 in add\n {3}> pay\(cart, '•••'\)\npicture: /);
});

test("the report's Server section has the exception as text, its frames and the masked log", async (t) => {
  const inspect = await setUp(t, { status: 500, body: '', logged: TRACE.replace('no pay', '<i>no</i> pay-key-77') });
  const run = await inspect();
  const link = 'document.querySelector("a[href$=\'app.log\']")';
  const seen = await inspect.repo.run(['inspect', `${run.dir}/report.html`, '--quick', '--no-changes', '--step', `eval:${link}.closest('section').textContent`]);
  assert.equal(seen.status, 0, seen.output);
  assert.match(seen.result.steps[0].evalResult, /^Server.*NoMethodError \(<i>no<\/i> •••\).*step 1.*app\/cart.rb:2 in add.*log during this run$/s);
  assert.match(fs.readFileSync(`${run.dir}/app.log`, 'utf8'), /^NoMethodError \(<i>no<\/i> •••\)/);
});

test('a debug page names the line without a log', async (t) => {
  const run = await (await setUp(t, { status: 500, body: `<pre>${TRACE}</pre>` }, {}))();
  assert.deepEqual(found(run), ['http-5xx app/cart.rb:2']);
});

test('a reply that the page stops reading names the line too', async (t) => {
  const inspect = await setUp(t, { status: 500, body: `<pre>${TRACE}</pre>${' '.repeat(2000)}`, endless: true }, {});
  const run = await inspect('--step', 'wait:js:window.reply', '--step', 'eval:reply.body.getReader().read().then(() => stopper.abort())');
  assert.deepEqual(found(run), ['http-5xx app/cart.rb:2']);
});

test('what a framework logs to answer 403 only warns, though the reply comes in a later step', async (t) => {
  const run = await (await setUp(t, { status: 403, logged: `⨯ ${TRACE}`, delayMs: 300 }))('--step', 'wait:js:window.reply');
  assert.deepEqual([run.status, run.result.serverErrors.length], [0, 1], run.output);
});

test('a panic that drops the connection is the one problem', async (t) => {
  const run = await (await setUp(t, { dropped: true, logged: 'http: panic serving 127.0.0.1:5000: nil map\nmain.add()\n\t/app/cart.go:1 +0x1d' }))();
  assert.deepEqual([run.status, found(run)], [1, ['server-errors cart.go:1']]);
});

test('an error that was handled and logged only warns', async (t) => {
  const run = await (await setUp(t, { logged: TRACE }))();
  assert.deepEqual([run.status, found(run)], [0, ['logged-errors app/cart.rb:2']]);
});

test('what Nuxt logs as unhandled fails, though the page got a 200', async (t) => {
  const logged = 'ERROR  [request error] [unhandled] [GET] http://127.0.0.1/api/cart\n\n \nℹ Error: no pay\n\n ⁃ at Object.handler (app/cart.rb:2:9)';
  const run = await (await setUp(t, { logged }))();
  assert.deepEqual([run.status, found(run)], [1, ['server-errors app/cart.rb:2']]);
});

test('an uncaught error fails a run whose replies were all 200, unless it is allowed', async (t) => {
  const inspect = await setUp(t, { logged: `#<Thread:0x1 run> terminated with exception (report_on_exception is true):\n${TRACE}` });
  const run = await inspect();
  assert.deepEqual([run.status, found(run)], [1, ['server-errors app/cart.rb:2']]);
  assert.equal((await inspect('--allow', 'server-errors=cart.rb')).status, 0);
});

test('a 500 that is allowed does not fail through its exception', async (t) => {
  const run = await (await setUp(t, { status: 500, logged: `⨯ ${TRACE}` }))('--allow', '5xx=/buy');
  assert.deepEqual([run.status, found(run)], [0, []]);
});

test('a reply cannot make a report show a file that is not source code', async (t) => {
  const run = await (await setUp(t, { status: 500, body: JSON.stringify({ stack: 'Error: no\n at a (.web-tester/config.json:2:1)\n at b (../home/a.js:1:1)' }) }, {}))();
  assert.deepEqual(found(run), ['http-5xx undefined:undefined']);
});
