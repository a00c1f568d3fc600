// Wrong calls. No browser can start here, so each must be refused before one is needed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { Project } from './support/project.mjs';

const FILES = { 'object.json': '{}', 'broken.json': '[\n"settle",\n]', 'wrong.json': ['settle', 'clik:a'], 'long.json': Array(1001).fill('settle') };

const REFUSALS = [
  [['--quik'], /did you mean --quick/],
  [['--step', 'clik:a'], /did you mean click:SEL/],
  [['--step', 'fill:#name'], /the form is fill:SEL=VALUE/],
  [['--step', 'click:a[href'], /step "click:a\[href".*"\]"/],
  [['--step', 'click:a:contains("x")'], /use :has-text/],
  [['--step', 'click:role=buton'], /did you mean button/],
  [['--step', 'press:input=Entr'], /did you mean Enter/],
  [['--step', 'scroll:down'], /top, bottom or a number/],
  [['--step', 'tab:0'], /count from 1/],
  [['--step', 'mock:/api=99'], /from 200 to 599/],
  [['--step', 'expect:txt=a'], /did you mean text=TEXT/],
  [['--step', 'fill:a={{env.UNSET_NAME}}'], /UNSET_NAME.* is not set/],
  [['--step', 'fill:a={{secret.UNSET_NAME}}'], /UNSET_NAME/],
  [['--expect', 'no-selector=a['], /expectation "no-selector=a\["/],
  [['--expect', 'text='], /argument is missing/],
  [['--expect', 'count=li=many'], /count=SEL=N/],
  [['--steps-file', 'absent.json'], /absent\.json/],
  [['--steps-file', 'object.json'], /a JSON array/],
  [['--steps-file', 'broken.json'], /broken\.json:3/],
  [['--steps-file', 'wrong.json'], /wrong\.json, item 2: unknown step/],
  [['--steps-file', 'long.json'], /at most 1,000 steps/],
  [['--fail-on', 'console-error'], /did you mean console-errors/],
  [['--allow', 'http-4xx='], /no text/],
  [['--device', 'mobil'], /did you mean mobile/],
  [['--viewport', '400'], /WIDTHxHEIGHT/],
  [['--header', 'Token abc'], /'Name: value'/],
  [['--header', 'A: b\r\nC: d'], /line break/],
  [['--locale', 'German please'], /de-DE/],
  [['--timezone', 'tokyo'], /Europe\/Berlin/],
  [['--spa'], /--serve/],
];

test('a wrong call is exit 2, names its cause and leaves nothing behind', async (t) => {
  const project = new Project(t, FILES, { WEB_TESTER_BROWSER: 'no-such-browser' });
  for (const [args, message] of REFUSALS) {
    const run = await project.run(['inspect', '/', ...args]);
    assert.deepEqual([run.status, run.stdout], [2, ''], `${args}: ${run.output}`);
    assert.match(run.stderr, message);
  }
  assert.ok(!project.exists('.web-tester'));
});

test('no browser is exit 3, with the command that installs one', async (t) => {
  const project = new Project(t, {}, { PATH: '/nowhere' });
  for (const args of [['inspect', '/'], ['doctor']]) {
    const run = await project.run(args);
    assert.equal(run.status, 3);
    assert.match(run.output, /no browser was found; install one: .*install/);
  }
});

// Answers every call with the version of an old browser.
const OLD_BROWSER = `#!${process.execPath}
const fs = require('fs');
fs.createReadStream('', { fd: 3 }).on('data', (calls) => {
  for (const [, id] of String(calls).matchAll(/"id":(\\d+)/g)) fs.writeSync(4, '{"id":' + id + ',"result":{"product":"Chrome/110.0.0.0"}}\\0');
});
`;

test('a browser that is too old is exit 3, with the version that is needed', async (t) => {
  const project = new Project(t);
  fs.writeFileSync(project.path('browser'), OLD_BROWSER, { mode: 0o755 });
  const run = await project.run(['inspect', '/'], { env: { WEB_TESTER_BROWSER: project.path('browser') } });
  assert.equal(run.status, 3);
  assert.match(run.stderr, /browser is Chrome\/110\.0\.0\.0, and web-tester needs Chromium 128 or later/);
});

test('a browser that ends at once is exit 3, with the cause', async (t) => {
  const project = new Project(t);
  for (const [words, message] of [['error while loading shared libraries: libnss3.so', /last words: .*libnss3/], ['FATAL: No usable sandbox!', /AppArmor.*WEB_TESTER_NO_SANDBOX=1/]]) {
    project.write({ browser: `#!/bin/sh\necho '${words}' >&2\n` });
    fs.chmodSync(project.path('browser'), 0o755);
    const run = await project.run(['inspect', '/'], { env: { WEB_TESTER_BROWSER: project.path('browser') } });
    assert.equal(run.status, 3);
    assert.match(run.stderr, message);
  }
  assert.deepEqual(fs.readdirSync(project.tmp), []);
});
