// Apps that never started, showed the wrong page, lost a write or went round in a loop, beside the
// working pages that look like them.
import assert from 'node:assert/strict';
import { cases, problems } from '../support/cases.mjs';

const redirect = (location) => (request, response) => response.writeHead(302, { location }).end();
const reset = (request) => request.socket.destroy();
const SIGN_IN = '<a href="/">Tasks</a><h1>Welcome</h1><form onsubmit="return false"><label>Passwort <input type="password"></label><button>Weiter</button></form>';
const GUARDED = { url: '/tasks', routes: { '/tasks': redirect('/enter?next=/tasks&key=abc'), '/enter': SIGN_IN } };
const saving = (...calls) => `<button onclick="${calls.join(';')}">Save</button>`;
const write = (url, method = 'POST') => `fetch('${url}', { method: '${method}' }).catch(() => {})`;

cases([
  {
    name: "the app's own script or style sheet fails when it is missing, reset, blocked or HTML",
    html: `<meta http-equiv="content-security-policy" content="style-src 'self'; script-src 'self'"><h1>Shop</h1>
      <script src="/gone.js"></script><script src="/reset.js"></script><script type="module" src="/fallback"></script>
      <link rel="stylesheet" href="/fallback?css"><script src="/app.js" integrity="sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="></script>`,
    routes: { '/reset.js': reset, '/fallback': '<!doctype html><h1>Shop</h1>', '/app.js': '1' },
    status: 1,
    check: problems(...[/gone\.js/, /reset\.js/, /fallback$/, /fallback\?css/, /app\.js/].map((name) => ['missing-code', name])),
  },
  {
    name: "a third party's script, a host's script and a missing image only warn",
    html: `<h1>Shop</h1><img src="/gone.png"><script src="/_vercel/insights/script.js"></script>
      <script>document.write('<script src="//localhost:' + location.port + '/ads.js"><\\/script>')</script>`,
    result: { warnings: { length: 3 } },
  },
  { name: 'a rule for 4xx that names a missing script excuses it', html: '<h1>Shop</h1><script src="/theme.js"></script>', flags: ['--allow', '4xx=theme.js'], result: { warnings: [] } },
  {
    name: 'a page that shows only its backdrop is blank',
    html: '<div style="height: 100vh; background: #eee"></div><p hidden>Shop</p>',
    expect: ['no-text=Error'],
    env: { EXPECT_TIMEOUT_MS: '300' },
    status: 1,
    check: problems(['blank-page', /is blank/]),
  },
  { name: 'a positive expectation vouches for a page that shows nothing', html: '<title>Done</title>', expect: ['title=Done'] },
  { name: 'a canvas is not blank', html: '<canvas></canvas>' },
  { name: 'a page that is slow to draw is not blank', html: "<body><script>setTimeout(() => document.body.append('Shop'), 1200)</script>" },
  {
    name: 'a load that ends on a sign-in page fails, and the verdict line says where',
    ...GUARDED,
    expect: ['text=Tasks'],
    status: 1,
    output: /^FAIL \/tasks -> \/enter: 1 problem/,
    check: problems(['wrong-page', /^the load ended on the sign-in page \/enter$/]),
  },
  {
    name: "a router's late redirect to its sign-in route fails too",
    html: "<h1>Tasks</h1><script>fetch('/reply?delay=200').then(() => (location.hash = '#/login'))</script>",
    status: 1,
    check: problems(['wrong-page', /#\/login/]),
  },
  { name: 'a flow may expect the sign-in page by its address', ...GUARDED, expect: ['url=/enter'] },
  { name: 'a flow may expect the sign-in page by its form', ...GUARDED, expect: ['text=Weiter'] },
  { name: 'a flow may use the sign-in page', ...GUARDED, steps: ['fill:input=open-sesame-1'] },
  { name: 'any other redirect passes, and shows in the verdict line', url: '/old', routes: { '/old': redirect('/') }, html: '<h1>Shop</h1>', output: /^PASS \/old -> \/: 0 steps/ },
  {
    name: 'an origin with no path has not been redirected',
    html: '<h1>Shop</h1>',
    async check(run, { project, site }) {
      assert.doesNotMatch((await project.run(['inspect', site.origin, '--quick'])).stdout, /->/);
    },
  },
  {
    name: 'a write that is reset, or answered 404 or 405, never arrived',
    html: saving(write('/gone'), write('/reply?status=405', 'PUT'), write('/reset', 'DELETE')),
    routes: { '/reset': reset },
    steps: ['click:button'],
    status: 1,
    check: problems(['lost-writes', /404 from POST/], ['lost-writes', /405 from PUT/], ['lost-writes', /DELETE \/reset failed/]),
  },
  {
    name: 'a write that is turned down, sent elsewhere or expected to be a 404 only warns',
    html: saving(...[401, 409, 422].map((status) => write(`/reply?status=${status}`)), write('/gone'), "fetch('//localhost:' + location.port + '/ads', { method: 'POST', mode: 'no-cors' })"),
    steps: ['click:button', 'expect:request=POST /gone 404'],
  },
  {
    name: 'a write that arrives at the second try was not lost',
    html: saving("const save = () => fetch('/save', { method: 'POST' }); save().catch(() => fetch('/mend').then(save))"),
    routes: (() => {
      let mended = false;
      return { '/mend': (request, response) => response.end(String((mended = true))), '/save': (request, response) => (mended ? response.end() : reset(request)) };
    })(),
    steps: ['click:button'],
  },
  {
    name: 'a page that reloads without end is a loop',
    html: '<h1>Shop</h1><script>onload = () => location.reload()</script>',
    status: 1,
    check: problems(['loops', /loads \/ again and again/]),
  },
  {
    name: 'two pages whose scripts redirect to each other are a loop',
    html: "<h1>Shop</h1><script>location.replace('/cart')</script>",
    routes: { '/cart': "<!doctype html><h1>Cart</h1><script>location.replace('/')</script>" },
    status: 1,
    // With limits so long, only a run that ends the loop itself can finish.
    env: { GOTO_TIMEOUT_MS: '600000' },
    check: problems(['loops', /again and again/]),
  },
  {
    name: 'a write that repeats without a pause is a loop',
    html: "<h1>Shop</h1><script>(function save() { fetch('/reply?_=' + Date.now(), { method: 'POST', body: 'x' }).then(save); })()</script>",
    status: 1,
    check: problems(['loops', /POST \/reply/]),
  },
  {
    name: 'a logged render loop is a loop',
    html: "<h1>Shop</h1><script>console.error('Maximum update depth exceeded. This can happen when…')</script>",
    status: 1,
    check: problems(['loops', /Maximum update depth/]),
  },
  {
    name: 'a run of equal requests that ends is no loop',
    html: "<h1>Shop</h1><script type=module>for (let i = 0; i < 30; i++) await fetch('/reply');</script>",
  },
  {
    name: 'a download that the server refuses fails',
    html: '<a download="march.csv" href="/reply?status=500">Export</a>',
    steps: ['click:a', 'wait:500'],
    status: 1,
    check: problems(['broken-downloads', /march\.csv/]),
  },
  {
    name: 'a short refresh is awaited',
    html: '<meta http-equiv="refresh" content="1; url=/gone"><p>Moved',
    status: 1,
    check: problems(['document-4xx', /\/gone/]),
  },
  {
    name: 'an image that cannot be drawn warns',
    html: '<img alt="Avatar" width="64" height="64" src="/avatar">',
    routes: { '/avatar': '<html>' },
    result: { warnings: [{ kind: 'failed-requests', message: /\/avatar arrived, but cannot be drawn/ }] },
  },
  {
    name: 'the desktop is an ordinary Chrome, which lets a click write to the clipboard',
    html: "<button onclick=\"navigator.clipboard.writeText('A').then(() => (this.textContent = 'Copied'))\">Copy</button>",
    steps: ['click:button'],
    expect: ['text=Copied', "js=navigator.userAgentData.brands.some(({ brand }) => brand === 'Google Chrome')"],
    check(run, { site }) {
      const { headers } = site.requests[0];
      const [, version] = headers['user-agent'].match(/^Mozilla\/5\.0 \(.*\) Chrome\/(\d+)\.0\.0\.0 Safari\/537\.36$/);
      assert.ok(headers['sec-ch-ua'].includes(`"Google Chrome";v="${version}"`));
      assert.equal(headers['sec-ch-ua-mobile'], '?0');
    },
  },
  {
    name: 'an old iPhone claims a current Safari, and sends no client hints',
    html: '<h1>Shop</h1>',
    flags: ['--device', 'iPhone 8'],
    check(run, { site }) {
      assert.match(site.requests[0].headers['user-agent'], /iPhone OS 18_6 .* Version\/26\.0 /);
      assert.equal(site.requests[0].headers['sec-ch-ua'], undefined);
    },
  },
]);
