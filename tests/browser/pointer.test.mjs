import assert from 'node:assert/strict';
import { cases } from '../support/cases.mjs';

const says = (text) => `onclick="document.title = '${text}'"`;
const QUICK_FAILURE = { STEP_TIMEOUT_MS: '2500', EXPECT_TIMEOUT_MS: '500' };

cases([
  {
    name: 'a click that stays covered names the cover, and reaches neither',
    html: `<button ${says('paid')}>Pay</button><div class=promo style="position:fixed;inset:0" ${says('promo')}>Spring sale</div>`,
    steps: ['click:button', 'click:button'],
    status: 1,
    output: [/^FAIL \/: 1 problem, stopped at step 1 of 2/, /step 1 click:button found its element covered by div\.promo "Spring sale"/],
    result: { title: '', failedSteps: 1, steps: [{ ok: false, label: 'click (error)', screenshot: 'steps/01-error-click.png' }, { skipped: true }] },
  },
  {
    name: 'a click waits until its element is enabled, uncovered and still',
    html: `<style>@keyframes slide { from { margin-left: 600px } }</style>
      <button id=one disabled><b>One</b></button><button id=two>Two</button><button id=three hidden style="animation:slide .4s linear">Three</button>
      <div id=veil hidden style="position:fixed;inset:0" onclick="log.push('veil')"></div>
      <script>
        const log = [];
        fetch('/reply?delay=400').then(() => (one.disabled = false));
        one.onclick = () => { log.push(1); veil.hidden = false; setTimeout(() => veil.remove(), 400); };
        two.onclick = () => { log.push(2); three.hidden = false; };
        three.onclick = () => log.push(three.getAnimations().length ? 'moving' : 3);
      </script>`,
    steps: ['click:text=One', 'click:#two', 'click:#three', 'eval:log.join()'],
    result: { steps: { 3: { evalResult: '1,2,3' } } },
  },
  {
    name: 'an element whose border only changes colour is not moving',
    html: `<style>@keyframes glow { to { border-color: red; border-radius: 9px } }</style><button style="animation:glow 600s" onclick="textContent = 'Done'">Go</button>`,
    steps: ['click:button'],
    expect: ['text=Done'],
  },
  {
    name: 'the last obstacle is named: disabled, still moving',
    html: `<style>@keyframes slide { to { margin-left: 900px } }</style><button id=off disabled>Off</button><p><button id=runs style="animation:slide 600s linear">Runs</button>`,
    steps: ['click:#off', 'click:#runs'],
    flags: ['--keep-going'],
    env: QUICK_FAILURE,
    status: 1,
    result: { failedSteps: 2, steps: [{ error: 'found its element disabled' }, { error: 'found its element still moving' }] },
  },
  {
    name: 'a cover that appears as the pointer arrives gets no click',
    html: `<button onclick="log.push('button')" onmouseover="if (!log.length) { log.push('over'); veil.hidden = false; setTimeout(() => veil.remove(), 300); }">Go</button>
      <div id=veil hidden style="position:fixed;inset:0" onmousedown="log.push('veil')" onclick="log.push('veil')"></div><script>const log = [];</script>`,
    steps: ['click:button'],
    expect: ["js=log.join() === 'over,button'"],
  },
  {
    name: 'a row that is replaced on every frame is clicked once',
    html: `<ul id=list></ul><script>
      let clicks = 0;
      const end = performance.now() + 600;
      (function draw() { list.innerHTML = '<li><button onclick="clicks++">Retry</button>'; if (performance.now() < end) requestAnimationFrame(draw); })();
      </script>`,
    steps: ['click:li >> button'],
    expect: ['js=clicks === 1'],
  },
  {
    name: 'an element is scrolled clear of sticky bars, in a pane too',
    html: `<header style="position:fixed;inset:0 0 35%;background:#ccc" ${says('header')}></header>
      <div style="margin-top:3000px;height:200px;overflow:auto;margin-bottom:2000px"><p style="height:900px"></p><button ${says('deep')}>Deep</button></div>`,
    steps: ['click:text=Deep'],
    result: { title: 'deep', steps: [{ point: { x: /^\d+$/ } }] },
  },
  {
    name: 'gestures: double click, right click, hover, forced click, nth',
    html: `<style>#menu a { display: none } #menu:hover a { display: inline }</style>
      <p id=row onclick="log.push('c')" ondblclick="log.push('double')" oncontextmenu="log.push('menu'); return false">Row</p>
      <p id=menu>Menu <a onclick="log.push('item')">Item</a></p><button hidden onclick="log.push('forced')">Hidden</button>
      <i onclick="log.push('i0')">a</i><i onclick="log.push('i1')">b</i><script>const log = [];</script>`,
    steps: ['dblclick:#row', 'right-click:#row', 'hover:#menu', 'click:text=Item', 'force-click:button', 'click:nth=1:i', 'click:i >> nth=0', 'eval:log.join()'],
    result: { steps: { 4: { step: { kind: 'click', force: true } }, 5: { step: { selector: 'i', nth: 1 } }, 7: { evalResult: 'c,c,double,menu,item,forced,i1,i0' } } },
  },
  {
    name: 'check and uncheck set a state, through a label where the box is out of sight',
    html: `<input type=checkbox id=a checked><input type=checkbox id=b checked><label><input type=checkbox id=c hidden> Styled</label>
      <div role=switch aria-checked=false onclick="this.ariaChecked = true">Dark</div><input type=checkbox id=stuck onclick="return false">`,
    steps: ['check:#a', 'uncheck:#b', 'check:label=Styled', 'check:role=switch', 'expect:js=a.checked && !b.checked && c.checked', 'check:#stuck'],
    env: QUICK_FAILURE,
    status: 1,
    result: { failedSteps: 1, steps: { 5: { error: 'found its element still unchecked after a click' } } },
  },
  {
    name: 'drag works natively and with pointer events',
    html: `<style>div { width: 150px; height: 100px; margin: 20px; border: 1px solid }</style>
      <div id=card draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'card')">Card</div>
      <div id=bin ondragover="return false" ondrop="log.push(event.dataTransfer.getData('text/plain')); return false"></div>
      <div id=knob onpointerdown="held = true"></div><div id=slot onpointermove="moves += held" onpointerup="log.push(held && moves > 0)"></div>
      <script>const log = []; let held = false, moves = 0;</script>`,
    steps: ['drag:#card=#bin', 'drag:#knob=#slot'],
    expect: ["js=log.join() === 'card,true'"],
  },
  {
    name: 'on a phone a click is a tap, on a zoomed-out page too',
    html: `<button style="margin:1500px 0 0 800px" ontouchstart="log.push('touch')" onclick="log.push(event.pointerType)">Far</button><script>const log = [];</script>`,
    flags: ['--device', 'iphone 15'],
    steps: ['click:button'],
    expect: ["js=log.join() === 'touch,touch' && devicePixelRatio === 3 && /iPhone/.test(navigator.userAgent)"],
    output: /^PASS \/ on iPhone 15/,
  },
  {
    name: 'a click waits for React to hydrate its target, but not for ever',
    html: `<div id=root><!--$--><button id=late>Late</button><!--/$--><!--$--><button id=never ${says('both')}>Never</button><!--/$--></div><script>
      root.__reactContainer$x = {};
      setTimeout(() => { late.__reactProps$x = {}; late.onclick = () => (late.textContent = 'Hydrated'); }, 900);
      </script>`,
    steps: ['click:#late', 'click:#never'],
    expect: ['text=Hydrated', 'title=both'],
    env: { STEP_TIMEOUT_MS: '4000' },
  },
  {
    name: 'an action with no effect, a refused form and several matches are warnings',
    html: `<button id=dead>Dead</button><button id=live onclick="this.className = 'on'">Live</button>
      <form><input id=mail required><button id=send>Send</button></form><a onclick="this.remove()">x</a><a>x</a>`,
    steps: ['click:#dead', 'click:#live', 'click:#mail', 'click:#send', 'click:a'],
    output: [/^PASS/, /warning: step 1 click:#dead changed nothing/, /step 4 click:#send did not submit its form: input#mail: /, /step 5 click:a has 2 visible matches/],
    check: ({ result }) => assert.equal(result.warnings.length, 3),
  },
]);
