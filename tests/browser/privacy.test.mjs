import assert from 'node:assert/strict';
import { cases } from '../support/cases.mjs';

const LOGIN = `<form action=/in method=post onsubmit="console.log(JSON.stringify({ typed: word.value }))">
  <input id=word name=word type=password><input id=token name=token><button>In</button></form>`;
const ECHO = { '/in': (request, response) => response.end(`<p>Got ${request.body}</p><script>throw new Error(${JSON.stringify(decodeURIComponent(request.body))})</script>`) };

function assertNowhere(run, project, ...texts) {
  for (const text of texts) assert.deepEqual([run.output.includes(text), project.grep(text)], [false, []], text);
}

cases([
  {
    name: 'passwords and secrets are in no file and no output, in any encoding',
    html: LOGIN,
    routes: ECHO,
    env: { TOKEN: 'tok/9f8e7d' },
    args: ['inspect', '/', '--deep', '--html', '--no-video', '--step', 'fill:#word=p"ss&w0rd', '--step', 'fill:#token={{secret.TOKEN}}',
      '--step', 'expect:js=getComputedStyle(token).webkitTextSecurity === "disc"', '--step', 'click:button', '--step', 'fill:#password=never-typed', '--keep-going'],
    status: 1,
    result: { failedSteps: 1, rerun: /fill:#word=•••.*\{\{secret\.TOKEN\}\}/ },
    check(run, { project, site }) {
      assert.equal(site.requests.find(({ method }) => method === 'POST').body, 'word=p%22ss%26w0rd&token=tok%2F9f8e7d');
      assertNowhere(run, project, 'w0rd', '9f8e7d', 'never-typed');
    },
  },
  {
    name: 'the password "test" breaks no key, path or check',
    html: `${LOGIN}<p data-testid=note>A test page</p>`,
    steps: ['fill:#word=test'],
    expect: ['text=A test page', 'selector=testid=note'],
    result: { ok: true, runDir: /wt-test-/, rerun: /^web-tester inspect/, steps: [{ step: { value: '•••' } }] },
  },
  {
    name: 'a refused answer to a dialog is not given',
    html: `<button onclick="location = 'http://localhost:' + location.port + '/other'">Leave</button>`,
    routes: { '/other': `<button onclick="fetch('/reply?word=' + prompt())">Ask</button>` },
    env: { TOKEN: 'tok-9f8e7d' },
    steps: ['click:text=Leave', 'wait:text=Ask', 'try:dialog:accept={{secret.TOKEN}}', 'click:text=Ask', 'expect:request=word='],
    check(run, { site }) {
      assert.deepEqual(site.requests.filter(({ url }) => url.includes('tok-')), []);
    },
  },
  {
    name: 'a secret is typed only on trusted origins',
    html: `<iframe></iframe><script>document.querySelector('iframe').src = 'http://localhost:' + location.port + '/other';</script>`,
    routes: { '/other': '<input oninput="fetch(`/reply?leak`)">' },
    env: { TOKEN: 'tok-9f8e7d' },
    steps: ['fill:iframe >> input={{secret.TOKEN}}'],
    status: 1,
    output: /would give a secret to http:\/\/localhost:\d+.*\n.*allowedOrigins/,
    async check(run, { project, site }) {
      assert.ok(!site.requests.some(({ url }) => url.includes('leak')));
      project.write({ '.web-tester/config.json': { allowedOrigins: [site.otherOrigin] } });
      assert.equal((await project.run(['inspect', '/', '--quick', '--step', 'fill:iframe >> input={{secret.TOKEN}}'])).status, 0);
    },
  },
  {
    name: '--header goes to the target\'s origin alone, and is never recorded',
    html: `<script>fetch('/reply?own'); new Worker('/worker.js'); fetch('http://localhost:' + location.port + '/reply?other', { mode: 'no-cors' }); fetch('/away', { mode: 'no-cors' });</script>`,
    routes: {
      '/worker.js': "fetch('/reply?worker')",
      '/away': (request, response) => response.writeHead(302, { location: `http://localhost:${request.socket.localPort}/reply?redirected` }).end(),
    },
    flags: ['--header', 'Authorization: Bearer k3y-77aa', '--deep'],
    expect: ['request=?worker 200'],
    check(run, { project, site }) {
      const got = Object.fromEntries(site.requests.map(({ url, headers }) => [url, headers.authorization]));
      for (const url of ['/', '/reply?own', '/reply?worker']) assert.equal(got[url], 'Bearer k3y-77aa', url);
      for (const url of ['/reply?other', '/reply?redirected']) assert.ok(url in got && !got[url], url);
      assertNowhere(run, project, 'k3y-77aa');
    },
  },
]);

cases([{
  name: "a password that is part of a journey's name leaves the name whole",
  html: '<input type=password>',
  files: { '.web-tester/journeys/test-login.json': { url: '/', steps: ['fill:input=test'] }, '.web-tester/journeys/latest.json': { url: '/' } },
  args: ['journey', 'test-login', 'latest', '--json'],
  check: (run) => assert.deepEqual(JSON.parse(run.stdout).entries.map(({ name }) => name), ['test-login', 'latest']),
}]);
