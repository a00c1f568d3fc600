// Crashes that never become uncaught errors, and errors that are yet to come.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { cases, problems } from '../support/cases.mjs';
import { Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

const page = (script) => `<h1>Shop</h1><button>Go</button><script>${script}</script>`;
const onClick = (body) => page(`document.querySelector('button').onclick = () => { ${body} };`);
const CLICK = ['click:button'];

cases([
  {
    name: 'a logged TypeError or ReferenceError fails, as an object or as text',
    html: page(`
      try { window.cart.lines; } catch (error) { console.error('render:', error); }
      try { total; } catch (error) { console.error('sum: ' + error); }`),
    status: 1,
    check: problems(['caught-errors', /^TypeError.*'lines'/], ['caught-errors', /^ReferenceError: total/]),
  },
  {
    name: 'a slip that a worker logs fails, and its other logged errors do not',
    html: page(`new Worker('/sum.js', { type: 'module' }).onmessage = () => (document.title = 'Done');`),
    routes: { '/sum.js': `try { self.cart.lines; } catch (error) { console.error('sum:', error); }
      console.error('ERROR', new Error('No rates yet'), new TypeError('Failed to fetch'));
      postMessage(1);` },
    expect: ['title=Done'],
    status: 1,
    output: /sum\.js:1/,
    check: problems(['caught-errors', /^TypeError.*'lines'/]),
  },
  {
    name: 'a slip fails where it is logged inside an object, as a cause, or by its message alone',
    html: page(`
      try { window.cart.lines; } catch (error) { console.error('render', { id: 7, error }); }
      try { window.cart.total; } catch (cause) { console.error(new Error('No sum', { cause })); }
      try { window.cart.owner; } catch (error) { console.error('Failed:', error.message); }
      console.error('SHOP_URL is not defined', { error: new TypeError('Failed to fetch') });`),
    status: 1,
    check: problems(['caught-errors', /'lines'/], ['caught-errors', /'total'/], ['caught-errors', /'owner'/]),
  },
  {
    name: 'a logged network failure, and what the app itself logs, only warn',
    html: page(`
      console.error(new TypeError('Failed to fetch'));
      console.error(new Error('Coupon has expired'));
      console.error('Unknown TypeError: see the manual');`),
    result: { warnings: { length: 3 }, pageErrors: [] },
  },
  {
    name: 'a crash that only sounds like a network failure fails',
    html: page(`
      try { window.reply.networkError; } catch (error) { console.error(error); }
      onerror = () => true;
      setTimeout(() => { throw Object.assign(new Error('fetch failed'), { digest: '1234' }); });
      throw new Error('Failed to fetch orders');`),
    status: 1,
    check: problems(['caught-errors', /'networkError'/], ['caught-errors', /fetch failed/], ['caught-errors', /fetch orders/]),
  },
  {
    name: 'an error whose event is cancelled fails, but a rejection that calls off work does not',
    html: onClick(`
      onerror = () => true;
      addEventListener('unhandledrejection', (event) => event.preventDefault());
      Promise.reject(new Error('Superseded'));
      throw new Error('no basket');`),
    steps: CLICK,
    status: 1,
    result: { pageErrors: [{ caughtBy: "the page's error listener" }] },
    check: problems(['caught-errors', /no basket/]),
  },
  {
    name: 'a rule for page-errors or console-errors that names a caught crash excuses it',
    html: page("console.error(new TypeError('first')); console.error(new TypeError('second')); console.error(new TypeError('third'));"),
    flags: ['--allow', 'page-errors=first', '--allow', 'console-errors=second', '--allow', 'caught-errors=third'],
  },
  {
    name: 'a late error names its line',
    files: { 'site/index.html': '<h1>Shop</h1><script src="app.js"></script>', 'site/app.js': '\nsetTimeout(() => setTimeout(async () => { throw new Error("no toast"); }, 4000), 4000);\n' },
    args: ['inspect', '/', '--serve', 'site', '--quick'],
    status: 1,
    output: /a timer that was still pending threw Error: no toast\n.*app\.js:2/,
    check: problems(['late-errors', /no toast/]),
  },
  {
    name: 'the clock moves with the timers, and a poll hides no late error',
    html: page(`
      const end = Date.now() + 6000;
      setInterval(() => fetch('/reply'), 2000);
      setInterval(() => new Date() > end && window.timer.stop(), 7000);`),
    status: 1,
    check: problems(['late-errors', /'stop'/]),
  },
  {
    name: 'timers past 10 s, and cancelled ones, are not run',
    html: page('setTimeout(() => boom, 30000); const id = setTimeout(() => boom, 9000); setTimeout(() => clearTimeout(id), 8000);'),
  },
  { name: '--allow late-errors leaves the clock alone', html: page('setTimeout(() => boom, 8000);'), flags: ['--allow', 'late-errors'], result: { pageErrors: [] } },
  {
    name: 'nothing that a look-ahead sets off reaches the server or the evidence',
    html: `<form method="post" action="/late"></form>${page(`
      const send = fetch;
      setTimeout(() => {
        document.title = 'Late';
        console.log('late');
        alert('late');
        send('/late', { method: 'POST', keepalive: true });
        navigator.sendBeacon('/late');
        new Image().src = '/late';
        new EventSource('/late');
        const request = new XMLHttpRequest();
        request.open('PUT', '/late');
        request.send();
        open('/late');
        document.forms[0].submit();
        new WebSocket('/late');
      }, 8000);`)}`,
    result: { title: '', dialogs: [], warnings: [], console: { entries: [] }, network: { count: 1 } },
    check: (run, { site }) => assert.deepEqual(site.requests.filter(({ url }) => url === '/late'), []),
  },
  {
    name: 'a page that waits for what a look-ahead withholds is not failed',
    html: page(`
      setTimeout(async () => {
        const watchdog = setTimeout(() => { throw new Error('timed out'); }, 1000);
        window.news = await (await fetch('/reply?body={}')).json();
        clearTimeout(watchdog);
      }, 6000);
      setTimeout(() => window.news.title, 9000);`),
  },
  {
    name: 'a login is saved as it was before the look-ahead',
    html: page("localStorage.user = 'ada'; document.cookie = 'id=1'; setTimeout(() => { localStorage.clear(); document.cookie = 'id=; max-age=0'; }, 8000);"),
    flags: ['--session', 'state.json', '--save-session'],
    files: { 'state.json': { cookies: [], origins: [] } },
    check(run, { project }) {
      const { cookies, origins } = project.json('state.json');
      assert.deepEqual([cookies[0].value, origins[0].localStorage], ['1', [{ name: 'user', value: 'ada' }]]);
    },
  },
  {
    name: 'a swept tab finds a late error, and works for the next page',
    routes: { '/a': page('setTimeout(() => {}, 8000);'), '/b': page("fetch('/reply').then(() => setTimeout(() => boom, 8000));"), '/c': page("fetch('/reply');") },
    args: ['sweep', '/a', '/b', '/c', '--concurrency', '1', '--json'],
    status: 1,
    check: (run) => assert.deepEqual(JSON.parse(run.stdout).entries.map(({ outcome }) => outcome), ['passed', 'failed', 'passed']),
  },
]);

test('the reply to a socket message that a step sent is awaited', async (t) => {
  const site = await serve(t, {
    '/': page(`
      const socket = new WebSocket('/talk');
      socket.onopen = () => (document.querySelector('button').textContent = 'Send');
      socket.onmessage = ({ data }) => JSON.parse(data).order.id;
      document.querySelector('button').onclick = () => socket.send('order');`),
  });
  site.server.on('upgrade', (request, socket) => {
    const accept = createHash('sha1').update(`${request.headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`).digest('base64');
    socket.write(`HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`);
    socket.on('error', () => {}).once('data', () => setTimeout(() => socket.write(Buffer.from([0x81, 2, ...Buffer.from('{}')])), 300));
    t.after(() => socket.destroy());
  });
  const run = await new Project(t).run(['inspect', site.origin, '--quick', '--step', 'click:text=Send']);
  problems(['page-errors', /'id'/])(run);
});
