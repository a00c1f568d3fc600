import { cases } from '../support/cases.mjs';

// With limits of an hour, a wait that fails to end by itself fails the test by the runner's limit.
const NO_LIMITS = { STEP_TIMEOUT_MS: '3600000', SETTLE_TIMEOUT_MS: '3600000', EXPECT_TIMEOUT_MS: '3600000' };

/** A button whose click starts a ripple of 2.9 s, after `before`. `ended` runs at the ripple's end. */
const ripple = ({ before = '', ended, inside = '' }) => `<p id=out>Idle</p><button id=save style="position:relative">Save</button><script>
  let began;
  function spread() {
    save.insertAdjacentHTML('beforeend', '<i style="position:absolute;inset:0;pointer-events:none">${inside}</i>');
    const wave = save.lastChild.animate({ opacity: [1, 0] }, 2900);
    began = performance.now();
    wave.onfinish = () => { ${ended} };
  }
  save.onclick = () => { ${before}; spread(); };
  </script>`;

cases([
  {
    name: "a click's ripple is ended at once, and an error at its end is still found",
    html: ripple({ ended: "throw new Error(performance.now() - began < 2850 ? 'ended early' : 'ran out')" }),
    steps: ['click:#save'],
    status: 1,
    output: /Error: ended early/,
  },
  {
    name: 'a ripple does not overtake a timer',
    html: ripple({ before: "setTimeout(() => (out.textContent = 'Timer'), 1200)", ended: "out.textContent += ', ripple'" }),
    steps: ['click:#save', 'settle', 'eval:out.textContent'],
    result: { steps: { 2: { evalResult: 'Timer, ripple' } } },
  },
  {
    name: 'an animation of words takes its time',
    html: ripple({ inside: 'Saved', ended: 'out.textContent = performance.now() - began > 2500' }),
    steps: ['click:#save', 'settle', 'eval:out.textContent'],
    result: { steps: { 2: { evalResult: 'true' } } },
  },
  {
    name: 'settle outlasts a debounce, an unread reply, a chain of requests and a fade',
    html: `<input oninput="clearTimeout(this.timer); this.timer = setTimeout(search, 300)"><p id=out>Idle</p><script>
      async function search() {
        await fetch('/reply?delay=200');
        const text = await (await fetch('/reply?delay=200&body=Found')).text();
        await out.animate({ opacity: [1, 0.5] }, 200).finished;
        out.textContent = text;
      }</script>`,
    steps: ['fill:input=sage', 'settle', 'eval:out.textContent'],
    result: { warnings: [], steps: { 2: { evalResult: 'Found' } } },
  },
  {
    name: 'streams, clocks, spinners and polls do not block settle',
    html: `<style>@keyframes spin { to { rotate: 1turn } }</style><p style="animation:spin 1s infinite">Spin</p><p id=clock></p><p id=frames></p><script>
      setInterval(() => (clock.textContent = Date.now()), 20);
      (function tick() { setTimeout(tick, 250 - (Date.now() % 50)); })();
      (function draw() { document.getElementById('frames').textContent = performance.now(); requestAnimationFrame(draw); })();
      (async () => { for (;;) { await fetch('/reply'); await new Promise((resolve) => setTimeout(resolve, 200)); } })();
      new EventSource('/events');
      fetch('/events');
      </script>`,
    routes: { '/events': (request, response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: 1\n\n') },
    steps: ['settle', 'settle'],
    env: NO_LIMITS,
    result: { warnings: [] },
  },
  {
    name: 'a write that never answers fails the run, unless it is excused',
    html: `<script>fetch('/hang?save', { method: 'POST' }); fetch('/hang?beacon', { method: 'POST' });</script>`,
    flags: ['--allow', 'pending-requests=beacon'],
    env: { STEP_TIMEOUT_MS: '800' },
    status: 1,
    result: { verdictTriggers: ['1 unanswered request(s)'], problems: [{ message: 'no answer to POST /hang?save within 800 ms' }] },
  },
  {
    name: 'a read that stays open is a long poll, and only a warning',
    html: "<h1>Chat</h1><script>fetch('/hang?poll');</script>",
    steps: ['settle'],
    output: /warning: .*GET \/hang\?poll is still open after 5 s/,
  },
  {
    name: 'settle waits for data-attr labels, and reports a ceiling that it hits',
    html: `<p id=size data-attr-name=Size></p><button onclick="fetch('/hang')">Load</button><script>setTimeout(() => (size.dataset.attrSelectedLabel = 'Large'), 1300);</script>`,
    steps: ['settle', 'eval:size.dataset.attrSelectedLabel', 'click:button', 'settle:300', 'eval:1'],
    flags: ['--allow', 'failed-requests'],
    status: 1,
    result: { final: { attrs: [{ name: 'Size', label: 'Large' }] }, steps: { 1: { evalResult: 'Large' }, 3: { error: 'was still waiting for GET /hang after 300 ms' } } },
  },
  {
    name: 'a step on a page that nothing can change fails early',
    html: '<p>Static</p>',
    steps: ['try:wait:text=Dynamic', 'click:button'],
    env: NO_LIMITS,
    status: 1,
    result: { steps: [{ ok: true, error: 'is not on the page' }, { error: 'matched nothing' }] },
  },
  {
    name: 'a step does not fail early while a timer, an interval or a worker could still help',
    html: `<script>
      const add = (id, then) => document.body.append(Object.assign(document.createElement('button'), { id, textContent: id, onclick: then }));
      const byWorker = () => (new Worker(URL.createObjectURL(new Blob(['setTimeout(postMessage, 1800, 1)']))).onmessage = () => add('three'));
      const byInterval = () => { const timer = setInterval(() => { clearInterval(timer); add('two', byWorker); }, 1800); };
      setTimeout(() => add('one', byInterval), 1800);
      </script><body>`,
    steps: ['click:#one', 'click:#two', 'wait:#three'],
  },
  {
    name: 'leaving a page waits for what it is saving',
    html: `<button onclick="fetch('/reply?delay=400&status=500', { method: 'PUT' })">Save</button><a href=/next>Next</a>`,
    routes: { '/next': 'Next page' },
    steps: ['click:button', 'click:a'],
    status: 1,
    result: { problems: [{ kind: 'http-5xx', step: 1 }] },
  },
  {
    name: 'a page is not left while a debounced save is due',
    html: `<input oninput="setTimeout(() => (localStorage.draft = value), 500)"><a href="/next">Next</a>`,
    routes: { '/next': '<script>document.write(localStorage.draft)</script>' },
    steps: ['fill:input=draft', 'click:a', 'expect:text=draft', 'goto:/', 'fill:input=my notes', 'goto:/next'],
    expect: ['text=my notes'],
  },
  {
    name: 'a frozen page fails with its evidence, and its silence satisfies nothing',
    html: `<button onclick="console.log('before'); for (const end = Date.now() + 60000; Date.now() < end;);">Total</button>`,
    steps: ['click:button'],
    expect: ['no-text=Overflow'],
    env: { STEP_TIMEOUT_MS: '2000' },
    status: 1,
    result: { steps: [{ error: /froze the page/, console: [{ text: 'before' }] }], expectations: [{ ok: false, skipped: true }] },
  },
]);
