import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { componentPages } from '../support/components.mjs';
import { runExported } from '../support/playwright.mjs';
import { Project, REPO } from '../support/project.mjs';
import { serve } from '../support/server.mjs';
import { startTeamApp } from '../support/team-app.mjs';

const SHOP = join(REPO, 'tests/shop');
const ODD = 'it\'s "odd" `${1}` \\ >> (a';

function shopRoutes() {
  const files = fs.readdirSync(SHOP, { recursive: true }).filter((name) => fs.statSync(join(SHOP, name)).isFile());
  return Object.fromEntries(files.map((name) => [`/${name.replace(/index\.html$/, '')}`, fs.readFileSync(join(SHOP, name), 'utf8')]));
}

const CONTROLS = `<title>All controls</title><p hidden>Twin</p><p onclick="log('twin')">Twin</p><output style="display:block;height:3em"></output>
  <button id=b ondblclick="log('double')" oncontextmenu="log('right')" onmouseover="log('over'); this.onmouseover = null">Save</button>
  <label>Name <input onkeydown="event.key == 'Enter' && log('enter')"></label><input type=checkbox id=c><input placeholder=Notes data-testid=notes>
  <select><option>One<option value=2>Two</select><input type=file hidden onchange="log(files[0].name)"><a id=file href=/reply download=a.txt>File</a>
  <button id=ask onclick="log(prompt())">Ask</button><button id=get onclick="fetch('/api').then((reply) => log(reply.status))">Get</button>
  <a id=tab href=/reply?body=Second target=_blank>Tab</a><iframe id=pay srcdoc="<input>"></iframe><q></q>
  <div draggable=true id=from>From</div><div id=to ondragover="return false" ondrop="log('dropped')">To</div>
  <i data-attr-name=size data-attr-selected-value=L data-attr-selected-label=Large></i><div style="height:3000px"></div>
  <script>const log = (word) => (document.querySelector('output').textContent += word + ';')</script>`;

const EVERY_STEP = {
  description: 'Every kind of step\u2028throw 1',
  url: '/controls',
  steps: [
    'wait:load', 'wait:networkidle', 'wait:10', 'wait:#b', 'wait:text=Twin', 'wait:js:document.body', 'wait:url-contains:/controls', 'settle',
    'click:text=Twin', 'click:nth=1:p', 'force-click:#b', 'hover:#b', 'dblclick:role=button[name=/^save$/i]', 'right-click:button:has-text("Save") >> nth=0',
    'fill:label=Name={{secret.ODD}}', 'press:label=Name=Enter', 'capture:typed=label=Name', 'type:placeholder=Notes=ab', 'expect:value=testid=notes=ab',
    'check:#c', 'expect:selector=role=checkbox[checked]', 'uncheck:#c', 'select:select=Two', 'capture-value:chosen=select', 'upload:[type=file]=note.txt', 'download:#file',
    'dialog:accept=yes', 'click:#ask', 'mock:**/api=503', 'click:#get', 'drag:#from=#to', 'fill:iframe#pay >> input=42',
    'eval:Object.assign(document.querySelector("q"), { textContent: "{{typed}}", title: "{{typed}}" }).id',
    'capture-text:quoted=q', 'wait-until:q[title="{{quoted}}"] --deadline 5 --fail-on text=Broken',
    'click:#tab', 'tab:last', 'expect:text=Second', 'tab:1', 'scroll:bottom', 'scroll:100', 'expect:js=scrollY === 100', 'scroll:top', 'viewport:700x600', 'screenshot:shot', 'text', 'text:p', 'look', 'look:#b', 'styles:#b',
  ],
  expectations: [
    'text=twin;twin;over;double;', 'text=right;enter;note.txt;yes;503;dropped;', 'selector=text="{{typed}}"', 'selector=text=/^{{typed}}$/', 'js="{{chosen}}" === "2"', 'js=innerWidth === 700',
    'url=/controls', 'title=All con', 'count=p=1', 'gone=u', 'no-text=Broken', 'no-selector=[type=file]', 'attr=size:L', 'request=GET /api 503', 'no-request=POST /api',
  ],
  persistMs: 100,
  after: ['goto:/reply', 'back', 'forward', 'reload', 'clear-state', 'try:eval:missing()'],
};

const REACH = `<output style="display:block;height:3em"></output><canvas id=pad style="border:5px solid" onmouseup="log([event.offsetX, event.offsetY, event.shiftKey])"></canvas>
  <button role=combobox aria-controls=sizes onclick="sizes.hidden = false">Size</button>
  <ul id=sizes role=listbox hidden onclick="log(event.target.textContent); hidden = true"><li role=option>Small<li role=option>Large</ul>
  <p id=zone ondragover="return false" ondrop="log(event.dataTransfer.files[0].name); return false">Drop</p>
  <div id=list style="height:100px;overflow:auto" onscroll="row.textContent = scrollTop > 300 ? 'Late' : 'Early'"><div style="height:900px"><b id=row style="position:sticky;top:0">Early</b></div></div>
  <script>const log = (word) => (document.querySelector('output').textContent += word + ';'); onkeyup = ({ key }) => log(key)</script>`;

const REACH_STEPS = {
  url: '/reach',
  steps: [
    'keydown:Shift', 'click:#pad >> at=25,35', 'keyup:Shift', 'drag:#pad >> at=10,10=#pad >> at=105,55', 'press:Escape',
    'select:role=combobox=Large', 'upload:#zone=note.txt', 'scroll-to:#list >> text=Late',
  ],
  expectations: ['text=20,30,true;Shift;100,50,false;Escape;Large;note.txt;', 'text=Late'],
};

const AROUND = `<p id=net></p><p id=idle></p><input><button id=ask onclick="confirm('Sure?') && navigator.clipboard.writeText('A link')">Ask</button>
  <script>onoffline = () => (net.textContent = 'Cut off'); setTimeout(() => (idle.textContent = 'Signed out'), 18e5)</script>`;

const SURROUNDINGS = {
  url: '/around', viewport: '500x400', colorScheme: 'dark', reducedMotion: true, locale: 'de-DE', timezone: 'Asia/Tokyo', clock: '2031-04-09T10:00',
  userAgent: 'Kiosk/1', geolocation: '60.39,5.32', permissions: ['camera'], passkeys: true,
  steps: ['click:#ask', 'dialog:accept', 'click:#ask', 'clock:+31m', 'offline', 'expect:text=Cut off', 'online', 'fill:input={{totp.OTP}}'],
  expectations: [
    'text=Signed out', 'dialog=sure', 'clipboard=a link', 'js=/^\\d{6}$/.test(document.querySelector("input").value)', 'js=new Date().toString().includes("2031 10:31")',
    'js=innerWidth === 500 && navigator.language === "de-DE" && navigator.userAgent === "Kiosk/1"',
    'js=matchMedia("(prefers-color-scheme: dark) and (prefers-reduced-motion: reduce)").matches',
    'js=PublicKeyCredential.isUserVerifyingPlatformAuthenticatorAvailable()',
    'js=new Promise((resolve) => navigator.geolocation.getCurrentPosition(({ coords }) => resolve(coords.latitude === 60.39)))',
  ],
};

// Its body has no height, and its answer comes later than Playwright's own limit of five seconds.
const FLAT = `<div style="position:fixed"><input value=Old><p></p></div>
  <script>addEventListener('keydown', ({ key }) => key === 'Escape' && setTimeout(() => (document.querySelector('p').textContent = 'Closed'), 5500))</script>`;

// Each of these is one way in which Playwright alone sees or aims otherwise than a run does.
const SIGHT = `<ul><li>One</li><li>Two</li></ul><p style="opacity:0">Faded</p><output></output>
  <div style="width:99px;overflow:hidden;white-space:nowrap"><b style="display:inline-block;width:99px">Near</b><b id=far>Far</b></div>
  <input type=checkbox id=pin style="position:absolute;clip:rect(0,0,0,0);pointer-events:none"><label for=pin>Pinned</label>
  <svg width=90 height=90><path d="M5 5V85H85" fill=none stroke=red stroke-width=3 onclick="log('line')"/></svg>
  <input id=town role=combobox aria-controls=towns oninput="towns.innerHTML = '<li role=option>' + value"><ul id=towns role=listbox onclick="log(innerText)"></ul>
  <input id=late onkeyup="setTimeout(() => (log(value), value = ''), 400)">
  <p id=row draggable=true>Row</p><p id=slot ondragenter="setTimeout(() => (window.madeRoom = true), 200)" ondragover="return !window.madeRoom" ondrop="log('sorted')">Slot</p>
  <a id=pop href="javascript:void open('/popup')">Pop</a>
  <iframe style="opacity:0;height:20px" srcdoc="Veiled"></iframe><span style="clip-path:inset(100%)">Cut</span>
  <span>Not <i hidden>quite </i>so</span><span id=wrapper style="display:contents"><input></span>
  <iframe id=inner srcdoc="<button onclick='textContent = &quot;Framed&quot;'>Go</button>"></iframe>
  <script>const log = (word) => (document.querySelector('output').textContent += word + ';')</script>`;

const SCROLLED = `<!doctype html><style>html { overflow: hidden; height: 100% } body { height: 100%; overflow: auto } @keyframes in { from { opacity: 0 } }</style>
  Top<div style="height:3000px"></div><p style="animation: in 1s 3600s both">Never</p><script>document.body.scrollTop = 9999</script>`;

const SIGHT_STEPS = {
  url: '/sight',
  steps: ['check:label=Pinned', 'click:path', 'select:#town=Bergen', 'drag:#row=#slot', 'click:#inner >> button', 'click:#pop', 'tab:last', 'click:button'],
  expectations: ['text=One Two', 'no-text=Faded', 'no-text=Veiled', 'no-text=Cut', 'no-text=/Not quite/', 'text=/One\\sTwo/', 'text="Framed"', 'text=/^Framed$/', 'selector=#wrapper', 'no-text="Far"', 'no-selector=#far', 'text=Framed', 'text=line;Bergen;sorted;', 'js=pin.checked'],
};

test('exported journeys have the same verdict under @playwright/test', async (t) => {
  const site = await serve(t, { ...shopRoutes(), '/controls': CONTROLS, '/reach': REACH, '/around': AROUND, '/flat': FLAT, '/sight': SIGHT, '/scrolled': SCROLLED, '/popup': '<button onclick="setTimeout(() => window.close(), 200)">Done</button>', '/throws': 'Fine<script>missing()</script>' });
  const team = await startTeamApp(t);
  const examples = fs.readdirSync(join(REPO, 'journeys')).filter((name) => name.endsWith('.json'));
  const journeys = {
    ...Object.fromEntries(examples.map((name) => [name.slice(0, -5), fs.readFileSync(join(REPO, 'journeys', name), 'utf8')])),
    'every-step': EVERY_STEP,
    reach: REACH_STEPS,
    sight: SIGHT_STEPS,
    scrolled: { url: '/scrolled', expectations: ['text=Top', 'no-text=Never'] },
    debounce: { url: '/sight', steps: ['fill:#late=a', 'press:#late=Enter', 'fill:#late=b', 'press:#late=Enter'], expectations: ['text=a;b;'] },
    moved: { url: 'http://127.0.0.1:1/reply', appOrigin: 'http://127.0.0.1:1', steps: [`goto:${site.otherOrigin}/reply`, 'goto:/reply?body=Away'], expectations: [`url=${site.otherOrigin}/reply?body=Away`] },
    surroundings: SURROUNDINGS,
    login: { url: `${team.origin}/login`, steps: ['fill:#email={{login_email}}', 'fill:#password={{login_password}}', 'click:button'] },
    people: {
      account: 'owner',
      url: `${team.origin}/boards`,
      steps: ['sign-in-as:inbox_address', `goto:${team.origin}/boards`, 'expect:url=/login', 'sign-in-as:owner'],
      expectations: ['text=Boards of owner@'],
    },
    flat: { url: '/flat', steps: ['press:input=ControlOrMeta+a', 'type:input=New', 'press:body=Escape'], expectations: ['value=input=New', 'text=Closed'] },
    'fails-on-api': { url: '/reply', before: ['api:POST /reply?status=409 {"name": {{secret.ODD}}, "more": "{{secret.ODD}}!"}'] },
    'fails-on-error': { url: '/throws', steps: [], expectations: ['text=Fine'] },
    'fails-on-text': { url: '/reply?body=Broken', steps: [], expectations: ['no-text=Broken'] },
    'passes-when-excused': { url: '/throws', steps: [], allow: ['page-errors=missing'] },
  };
  const project = new Project(t, {
    ...Object.fromEntries(Object.entries(journeys).map(([name, json]) => [`.web-tester/journeys/${name}.json`, json])),
    '.web-tester/config.json': { baseUrl: site.origin, timeouts: { expectMs: 15000 }, accounts: { owner: { login: 'login', email: 'owner@example.test', probe: { url: '/', expect: 'text=Boards' } } } },
    'note.txt': 'A note',
  }, { ODD, OTP: 'gezd gnbv gy3t qojq', LOGIN_PASSWORD_OWNER: 'owner-pass-1' });

  const own = await project.run(['journey', 'every-step', 'reach', 'sight', 'moved', 'surroundings', 'flat']);
  assert.equal(own.status, 0, own.output);

  const names = Object.keys(journeys);
  const specs = await runExported(project, names);
  assert.deepEqual([...project.grep('owner-pass-1', project.path('e2e')), ...project.grep('odd', project.path('e2e'))], []);
  assert.deepEqual(specs.map(({ title }) => title).sort(), names.sort());
  for (const { title, ok, why } of specs) assert.equal(ok, !title.startsWith('fails-'), why);
  assert.deepEqual(JSON.parse(site.requests.find(({ url }) => url.endsWith('409')).body), { name: ODD, more: `${ODD}!` });
});

test('a spec fills Monaco, and fails where api: lands on the sign-in page', async (t) => {
  const pages = await componentPages();
  const site = await serve(t, {
    ...Object.fromEntries(['monaco.html', 'monaco.js', 'monaco.css', 'monaco.worker.js'].map((name) => [`/${name}`, (_, response) => {
      response.setHeader('content-type', `text/${name.split('.').at(-1).replace('js', 'javascript')}; charset=utf-8`).end(fs.readFileSync(join(pages, name)));
    }])),
    '/private': (_, response) => response.writeHead(302, { location: '/login' }).end(),
    '/login': 'Sign in',
  });
  const [box, text] = ['role=textbox[name=/Query/]', 'select (1,\n    "a");'];
  const holds = (wanted) => `expect:js=readEditor() === ${JSON.stringify(wanted)}`;
  const project = new Project(t, {
    '.web-tester/config.json': { baseUrl: site.origin },
    '.web-tester/journeys/editor.json': { url: '/monaco.html', steps: [`fill:${box}=${text}`, holds(text), 'fill:#editor=', `type:${box}=12`, holds('12')] },
    '.web-tester/journeys/seed.json': { url: '/login', steps: ['api:POST /private {}'] },
  });
  const [editor, seed] = await runExported(project, ['editor', 'seed']);
  assert.ok(editor.ok, editor.why);
  assert.match(seed.why, /POST \/private was sent on to .*\/login/);
});
