import assert from 'node:assert/strict';
import { cases } from '../support/cases.mjs';

const frameOn = (host, path, id) => `<iframe id=${id} style="margin:900px 0 0 60px;padding:15px;border:9px solid" width=500 height=300></iframe>
  <script>${id}.src = 'http://${host}:' + location.port + '${path}';</script>`;

cases([
  {
    name: 'frames take input, across sites and nested',
    html: `${frameOn('localhost', '/middle', 'outer')}<script>onmessage = ({ data }) => (document.title = data);</script>`,
    routes: {
      '/middle': frameOn('127.0.0.1', '/inner', 'inner'),
      '/inner': `<label>Card <input></label><button onclick="top.postMessage(document.querySelector('input').value, '*'); this.after('Paid')">Pay</button>`,
    },
    steps: ['fill:#outer >> #inner >> label=Card=42', 'type:#outer >> #inner >> input=43', 'click:iframe >> iframe >> role=button[name="Pay"]'],
    expect: ['title=4243', 'text=Paid'],
    result: { warnings: [] },
  },
  {
    name: 'lazy, sandboxed and written frames work, and add no noise',
    html: `<iframe id=safe sandbox srcdoc="Sandboxed"></iframe><iframe id=editor></iframe><iframe id=lazy loading=lazy style="margin-top:9000px" src=/lazy></iframe>
      <form><input name=children><input name=labels></form><script>editor.contentDocument.write('<body contenteditable>old'); editor.contentDocument.close();</script>`,
    routes: { '/lazy': `<button onclick="this.after('Loaded late')">Go</button>` },
    steps: ['wait:text=Sandboxed', 'fill:#editor >> body=new words', 'click:#lazy >> text=Go', 'outline'],
    expect: ['text=new words', 'text=Loaded late', 'count=label=none=0', 'no-selector=text=none'],
    result: { warnings: [] },
  },
  {
    name: 'errors count from frames, popups and every kind of worker',
    html: `${frameOn('localhost', '/throws?frame', 'child')}<a target=_blank href=/throws?popup>Open</a><script>
      new Worker('/worker.js?dedicated');
      new SharedWorker('/worker.js?shared');
      navigator.serviceWorker.register('/service.js');
      </script>`,
    routes: {
      '/throws': '<script>throw new Error(location.search)</script>',
      '/worker.js': "fetch('/reply?status=503&' + location.search); setTimeout(() => { throw new Error(location.search); });",
      '/service.js': "console.log('service'); oninstall = (event) => event.waitUntil(fetch('/reply?status=502'));",
    },
    steps: ['click:a', 'expect:request=503&?dedicated 503', 'expect:request=503&?shared 503', 'expect:request=status=502 502', 'tab:last'],
    status: 1,
    check({ result }) {
      assert.equal(result.failedSteps, 0);
      assert.deepEqual(result.pageErrors.map(({ message }) => message).sort(), ['Error: ?dedicated', 'Error: ?frame', 'Error: ?popup', 'Error: ?shared']);
      assert.equal(result.console.entries.filter(({ text }) => text === 'service').length, 1);
    },
  },
  {
    name: 'a late popup is driven, and its opener is current again once it closes',
    html: `<button onclick="setTimeout(() => window.open('/consent?delay=100'), 200)">Connect</button><script>onmessage = ({ data }) => document.body.append(data);</script>`,
    routes: { '/consent': `<button onclick="opener.postMessage('Linked'); window.close()">Allow</button>` },
    steps: ['click:button', 'tab:last', 'tab:1', 'tab:2', 'click:text=Allow', 'expect:text=Linked', 'tab:last'],
    status: 1,
    result: { failedSteps: 1, finalUrl: /\/$/, steps: { 1: { url: /consent/ }, 2: { url: /\/$/ }, 6: { error: 'found no such tab: 1 is open' } } },
  },
  {
    name: 'dialogs are answered, one armed at a time, and recorded',
    html: `<button onclick="answers.push(confirm('Erase?'), prompt('Name?'))">Ask</button><a href=/away>Leave</a>
      <script>const answers = []; alert('Hello'); onbeforeunload = (event) => event.preventDefault();</script>`,
    routes: { '/away': 'Gone' },
    steps: ['dialog:accept', 'click:button', "dialog:accept=Sum=mer", "eval:answers.concat(prompt('Again?')).map(String).join()", 'dialog:dismiss', 'click:a', 'expect:no-text=Gone', 'click:a'],
    expect: ['text=Gone'],
    result: {
      steps: { 3: { evalResult: 'true,null,Sum=mer' } },
      dialogs: [{ type: 'alert', accepted: true, step: 0 }, { message: 'Erase?', accepted: true }, { accepted: false }, {}, { type: 'beforeunload', accepted: false }, { accepted: true }],
    },
  },
  {
    name: 'history, reloads, hashes and replies with no document',
    html: `<a id=push onclick="history.pushState(0, '', '?pushed')">Push</a> <a id=empty href="/reply?status=204">Empty</a> <a id=hop href=/hop>Hop</a>
      <script>console.log('booted');</script>`,
    routes: { '/hop': (request, response) => response.writeHead(302, { location: '/end' }).end(), '/end': 'The end' },
    steps: ['click:#push', 'goto:#part', 'back', 'back', 'forward', 'click:#empty', 'reload', 'click:#hop', 'back', 'forward', 'forward'],
    status: 1,
    check({ result }, { site }) {
      assert.deepEqual(result.steps.map(({ url }) => url.replace(site.origin, '')),
        ['/?pushed', '/?pushed#part', '/?pushed', '/', '/?pushed', '/?pushed', '/?pushed', '/end', '/?pushed', '/end', '/end']);
      assert.deepEqual(result.problems.map(({ message }) => message), ["forward has no later page in this tab's history"]);
      assert.deepEqual(result.console.entries.map(({ step }) => step), [0, 7, 9]);
    },
  },
  {
    name: 'eval may leave the page, but fails on a promise that is rejected or never settles',
    routes: { '/next': 'Next' },
    steps: ["eval:new Promise(() => (location.href = '/next'))", 'expect:text=Next', "eval:Promise.reject(new Error('no'))", 'eval:new Promise(() => {})'],
    flags: ['--keep-going', '--allow', 'page-errors'],
    env: { STEP_TIMEOUT_MS: '2500' },
    status: 1,
    result: { steps: [{ ok: true }, { ok: true }, { error: 'threw Error: no' }, { ok: false }] },
  },
  {
    name: 'clear-state empties cookies and storage; viewport resizes',
    html: '<p>Page</p>',
    steps: ["eval:document.cookie = 'a=1'; localStorage.a = sessionStorage.a = 1", 'clear-state', 'reload', 'viewport:500x400'],
    expect: ['js=!document.cookie && !localStorage.length && !sessionStorage.length && innerWidth === 500'],
    result: { steps: { 3: { viewport: { width: 500, height: 400 } } } },
  },
  {
    name: 'the colour scheme, locale and time zone reach the page and the server',
    flags: ['--color-scheme', 'dark', '--locale', 'de-DE', '--timezone', 'Asia/Tokyo', '--viewport', '400x300'],
    expect: ["js=matchMedia('(prefers-color-scheme: dark)').matches", "js=navigator.language === 'de-DE' && (1.5).toLocaleString() === '1,5'", 'js=new Date().getTimezoneOffset() === -540'],
    result: { device: 'custom', viewport: { width: 400, height: 300 } },
    check: (run, { site }) => assert.match(site.requests[0].headers['accept-language'], /^de-DE/),
  },
  {
    name: 'a strict policy and replaced built-ins do not stop the driver',
    html: `<meta http-equiv=Content-Security-Policy content="default-src 'none'; script-src 'self'; require-trusted-types-for 'script'">
      <input><button>Plot</button><p></p><script src=/old.js></script>`,
    routes: {
      '/old.js': `function Map() {} function Node() {} JSON.stringify = requestAnimationFrame = () => 0; MutationObserver = Promise = undefined;
        document.querySelector('button').onclick = () => setTimeout(() => document.querySelector('p').append('Plotted'), 200);`,
    },
    steps: ['fill:input=ridge', 'click:role=button', 'settle'],
    expect: ["js=document.querySelector('p').textContent === 'Plotted'"],
    result: { warnings: [], console: { entries: [] } },
  },
]);
