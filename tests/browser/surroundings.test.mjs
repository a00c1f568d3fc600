// The clock, the connection, the settings that a journey keeps, dialogs, the clipboard and second factors.
import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { test } from 'node:test';
import { cases } from '../support/cases.mjs';
import { flowFlags, mustExit } from '../support/flows.mjs';
import { Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

const BRIEF = { EXPECT_TIMEOUT_MS: '300' };
const script = (source) => (request, response) => response.writeHead(200, { 'content-type': 'text/javascript' }).end(source);
const values = (run) => run.result.steps.filter((step) => 'evalResult' in step).map((step) => step.evalResult);
const problems = (...wanted) => (run) => assert.deepEqual(run.result.problems.map(({ message }) => message), wanted);

const KEY = 'GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ';
function codeOf(period) {
  const digest = createHmac('sha1', '12345678901234567890').update(Buffer.from(period.toString(16).padStart(16, '0'), 'hex')).digest();
  return String(digest.readUInt32BE(digest[19] & 15) & 0x7fffffff).slice(-6);
}

/** A server that takes each code of the last minute once. */
function checksCodes(periodS) {
  const used = new Set();
  return (request, response) => {
    const now = Math.floor(Date.now() / 1000 / periodS);
    const code = request.body.replace('code=', '');
    const valid = Array.from({ length: 60 / periodS }, (_, back) => codeOf(now - back)).includes(code) && !used.has(code);
    used.add(code);
    response.writeHead(200, { 'content-type': 'text/html' }).end(valid ? 'Welcome' : 'Refused');
  };
}
const CODE_FORM = '<form action=/check method=post><input name=code><button>Verify</button></form>';

cases([
  {
    name: 'the clock starts in the zone of the page, and every way of asking agrees',
    html: '<iframe srcdoc="<p>Frame"></iframe>',
    routes: { '/worker.js': script('const tell = () => postMessage(new Date().toISOString().slice(0, 13)); tell(); setTimeout(tell, 864e5)') },
    flags: ['--clock', '2031-04-09 10:00', '--timezone', 'Asia/Tokyo'],
    steps: [
      `eval:[new Date().toISOString().slice(0, 13), Date().slice(11, 18), new Intl.DateTimeFormat('en').format(), new frames[0].Date().getFullYear(),
        new Date(performance.timeOrigin + performance.now()).getFullYear(), new Date(0).getTime(), new (class extends Date {})() instanceof Date]`,
      "eval:new Promise((resolve) => ((window.worker = new Worker('/worker.js')).onmessage = ({ data }) => resolve((window.told = data))))",
      'clock:+1d2h', 'wait:js:told === "2031-04-10T01"', 'reload', 'eval:new Date().toISOString().slice(0, 13)',
    ],
    check: (run) => assert.deepEqual(values(run), [['2031-04-09T01', '2031 10', '4/9/2031', 2031, 2031, 0, true], '2031-04-09T01', '2031-04-10T03']),
  },
  {
    name: 'moving the clock fires timers in order, with those that they set, and no others',
    html: `<p>Timers</p><script>
      const fired = [];
      let minutes = 0;
      const sleep = (count) => new Promise((resolve) => setTimeout(resolve, count * 60000));
      setInterval(() => minutes++, 60000);
      setInterval(() => {}, 10);
      sleep(25).then(() => fired.push('warned')).then(() => sleep(5)).then(() => fired.push('out'));
      sleep(10).then(() => fired.push('saved'));
      sleep(45).then(() => fired.push('late'));
      const doomed = setTimeout(() => fired.push('cancelled'), 50 * 60000);
    </script>`,
    steps: ['clock:+30m30s', 'eval:clearTimeout(doomed), [minutes, ...fired]', 'clock:+1h', 'eval:fired.slice(3)',
      'eval:new Promise((resolve) => requestAnimationFrame((time) => resolve([time, new Event("x").timeStamp].map((each) => Math.abs(each - performance.now()) < 60000))))'],
    check: (run) => assert.deepEqual(values(run), [[30, 'saved', 'warned', 'out'], ['late'], [true, true]]),
  },
  {
    name: 'a timer that leaves the page is followed',
    html: '<script>setTimeout(() => location.assign("/out"), 6e5)</script>',
    routes: { '/out': '<p>Signed out' },
    steps: ['clock:+11m'],
    expect: ['text=Signed out'],
  },
  {
    name: 'a timer that throws fails the step that moved the clock',
    html: '<script>setTimeout(() => renew(), 6e5)</script>',
    steps: ['clock:+11m'],
    status: 1,
    output: /step 1 clock:\+11m threw ReferenceError: renew is not defined/,
  },
  {
    name: 'requests that fail while offline on purpose are no finding',
    html: `<button onclick="new WebSocket('ws://' + location.host); fetch('/save').then(() => 'Saved', () => 'Kept').then((text) => (out.textContent = text))">Send</button><p id=out>`,
    routes: { '/save': 'ok' },
    flags: ['--fail-on', 'failed-requests,console-errors'],
    steps: ['offline', 'click:button', 'expect:text=Kept', 'expect:js=!navigator.onLine', 'online', "eval:fetch('/save').then((reply) => reply.status)"],
    result: { warnings: [], network: { failedCount: 1 }, steps: { 5: { evalResult: 200 } } },
  },
  { name: 'a page that cannot load offline fails', steps: ['offline', 'reload'], status: 1, output: /cannot load \S+ the browser is offline/ },
  {
    name: "a service worker's cache serves a page offline",
    html: '<script>navigator.serviceWorker.register("/sw.js")</script>',
    routes: { '/sw.js': script(`onactivate = (event) => event.waitUntil(clients.claim());
      onfetch = (event) => event.respondWith(fetch(event.request).catch(() => new Response('From the cache')));`) },
    steps: ['wait:js:navigator.serviceWorker.controller', 'offline', 'reload'],
    expect: ['text=From the cache'],
    result: { warnings: [] },
  },
  {
    name: 'dialog= and clipboard= see each way of asking and of copying',
    html: `<button id=ask onclick="confirm('Remove Ada?')">Remove</button><input value="By key">
      <button id=api onclick="navigator.clipboard.writeText('By script')">Copy</button>
      <button id=own onclick="document.oncopy = (event) => { event.clipboardData.setData('text/plain', 'By handler'); event.preventDefault(); }; document.execCommand('copy')">Copy</button>`,
    flags: ['--permission', 'clipboard-write'],
    steps: ['click:#ask', 'click:#api', 'expect:clipboard=by script', 'press:input=Control+a', 'press:input=Control+c', 'expect:clipboard=By key', 'click:#own'],
    expect: ['dialog=remove ada', 'clipboard=By handler', 'js=!("webTesterCopied" in window)'],
  },
  {
    name: 'dialog= and clipboard= say what they found instead',
    html: '<button onclick="navigator.clipboard.writeText(\'undefined\'); alert(\'Failed\')">Copy</button>',
    env: BRIEF,
    flags: ['--permission', 'clipboard-write'],
    steps: ['click:button'],
    expect: ['dialog=Copied', 'clipboard=/invite/'],
    status: 1,
    check: problems('dialog=Copied found "Failed"', 'clipboard=/invite/ found "undefined"'),
  },
  {
    name: 'each step gets a fresh code, by the real time, and the key is in no file',
    html: CODE_FORM,
    routes: { '/check': checksCodes(1) },
    env: { OTP: `otpauth://totp/Shop?period=1&secret=${KEY}` },
    flags: ['--clock', '2001-01-01', '--deep'],
    steps: ['fill:input={{totp.OTP}}', 'click:button', 'expect:text=Welcome', 'goto:/', 'fill:input={{totp.OTP}}', 'click:button'],
    expect: ['text=Welcome'],
    check: (run, { project }) => assert.deepEqual(project.grep(KEY), []),
  },
  {
    name: 'a key that the page shows makes codes, and is masked',
    html: `<code>gezd gnbv gy3t qojq gezd gnbv gy3t qojq</code>${CODE_FORM}`,
    routes: { '/check': checksCodes(30) },
    steps: ['capture:key=code', 'fill:input={{totp.key}}', 'click:button'],
    expect: ['text=Welcome'],
    check: (run, { project }) => assert.deepEqual(project.grep('gezd gnbv'), []),
  },
]);

test('a journey keeps its surroundings, and a flag wins over them', async (t) => {
  const site = await serve(t, { '/': '<!doctype html><p>Page' });
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin });
  const look = `eval:[innerWidth, ...['color-scheme: dark', 'reduced-motion: reduce'].map((wish) => matchMedia('(prefers-' + wish + ')').matches), navigator.language,
    new Date().toString().slice(11, 18), navigator.userAgent, (await navigator.permissions.query({ name: 'camera' })).state,
    await new Promise((resolve) => navigator.geolocation.getCurrentPosition(({ coords }) => resolve(coords.longitude)))]`;
  await mustExit(0, project, ['inspect', '/', '--quick', '--step', look, '--save-journey', 'far', '--viewport', '500x400', '--color-scheme', 'dark', '--reduced-motion',
    '--locale', 'de-DE', '--timezone', 'Asia/Tokyo', '--clock', '2031-04-09T01:00Z', '--user-agent', 'Kiosk/1', '--permission', 'Camera, midi', '--geolocation=-33.9,-70.6']);
  const replay = await mustExit(0, project, ['journey', 'far', '--locale', 'fr-FR']);
  assert.deepEqual(values(replay), [[500, true, true, 'fr-FR', '2031 10', 'Kiosk/1', 'granted', -70.6]]);
});

test("a sweep's page leaves neither its connection nor its clock to the next", async (t) => {
  const site = await serve(t, { '/a': '<p>A', '/b': '<p>B' });
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin, ...BRIEF });
  const run = await mustExit(1, project, ['sweep', '/a', '/b', '--concurrency', '1', '--json', '--clock', '2031-04-09',
    ...flowFlags(['clock:+1d', 'offline'], ['js=new Date().getDate() === 10', 'js=location.pathname === "/b"'])]);
  const { entries } = JSON.parse(run.stdout);
  assert.deepEqual(entries.map(({ ok }) => ok), [false, true]);
  assert.match(entries[0].rerun, /--clock 2031-04-09/);
});

test('a passkey that one tab made signs in from another', async (t) => {
  const challenge = 'challenge: new Uint8Array(16)';
  const site = await serve(t, { '/': `<!doctype html><p id=out></p><a href=/ target=_blank>Again</a>
    <button id=make onclick="navigator.credentials.create({ publicKey: { ${challenge}, rp: { name: 'Shop' }, pubKeyCredParams: [{ type: 'public-key', alg: -7 }],
      user: { id: new Uint8Array([7]), name: 'ada', displayName: 'Ada' }, authenticatorSelection: { residentKey: 'required' } } }).then(() => (out.textContent = 'Added'))">Add</button>
    <button id=use onclick="navigator.credentials.get({ publicKey: { ${challenge} } }).then(({ response }) => (out.textContent = 'User ' + new Uint8Array(response.userHandle)))">Use</button>` });
  const project = new Project(t, {}, { WEB_TESTER_BASE_URL: site.origin.replace('127.0.0.1', 'localhost') });
  await mustExit(0, project, ['inspect', '/', '--quick', '--passkeys', ...flowFlags(['click:#make', 'expect:text=Added', 'click:a', 'tab:last', 'click:#use'], ['text=User 7'])]);
});

test('a wrong setting is refused before any browser starts', async (t) => {
  const project = new Project(t, { '.web-tester/journeys/bad.json': { url: '/', geolocation: '91,0' } }, { WEB_TESTER_BASE_URL: 'http://127.0.0.1:1', WEB_TESTER_BROWSER: '/none', OTP: 'not a key!' });
  for (const [args, message] of [
    [['inspect', '/', '--clock', '04/09/2031'], /--clock takes a time such as/],
    [['inspect', '/', '--clock', '2031-02-30'], /--clock takes a time such as/],
    [['inspect', '/', '--geolocation', '60,39,5,32'], /--geolocation takes a latitude/],
    [['inspect', '/', '--permission', 'location'], /--permission takes one of .*geolocation/],
    [['inspect', '/', '--step', 'clock:30'], /a span such as \+45s/],
    [['inspect', '/', '--step', 'fill:a={{totp.UNSET}}'], /the secret UNSET is not set/],
    [['inspect', '/', '--step', 'fill:a={{totp.OTP}}'], /OTP is no authenticator key/],
    [['journey', 'bad'], /bad\.json:\d+: "geolocation" takes a latitude/],
  ]) assert.match((await mustExit(2, project, args)).stderr, message);
});
