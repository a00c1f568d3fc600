import assert from 'node:assert/strict';
import { cases } from '../support/cases.mjs';

const UNSEEN = {
  display: '<p style="display:none">@</p>',
  visibility: '<p style="visibility:hidden">@</p>',
  opacity: '<p style="opacity:0"><b>@</b></p>',
  collapsed: '<div style="height:0;overflow:hidden"><p>@</p></div>',
  reader: '<span style="position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0)">@</span>',
  offscreen: '<p style="position:absolute;left:-9999px">@</p>',
  drawer: '<p style="position:fixed;top:0;right:0;transform:translateX(100%)">@</p>',
  details: '<details><summary>More</summary>@</details>',
  template: '<template>@</template><script>"@"</script>',
  option: '<select><option>First<option>@</select>',
  frame: '<iframe hidden srcdoc="@"></iframe>',
};

cases([
  {
    name: 'text is what a person can see',
    html: `${Object.entries(UNSEEN).map(([name, html]) => html.replaceAll('@', `unseen-${name}`)).join('')}
      <p>Split <b>across</b>
      tags</p><p style="display:flex"><span>$</span><span>49</span></p><table><tr><td>1<td>2</table><input type=submit value="Send it">
      <iframe srcdoc="In a frame"></iframe><div><template shadowrootmode=open>In the <slot></slot></template>shadow</div>
      <div style="height:0;overflow:hidden"><p style="position:fixed;top:0">Escapes</p></div>
      <p id=reveal style="margin-top:3000px;opacity:0">On scroll</p><script>onscroll = () => (reveal.style.opacity = 1);</script>`,
    expect: ['no-text=unseen', 'text=split ACROSS tags', 'text=$49', 'no-text=12', 'text=Send it', 'text=In a frame', 'text=In the shadow', 'text=Escapes',
      'text=On scroll', 'text=/\\$\\s?\\d+/', 'text="across"', 'no-text="acros"'],
  },
  {
    name: 'each failed expectation gives the value that was there',
    html: `<title>Basket</title><p>Total: 41 items</p><p class=toast hidden>Saved</p><i>a</i><i>b</i><input value=9012>
      <b data-attr-name=Size data-attr-selected-label=Large></b><script>fetch('/reply?status=201');</script>`,
    expect: ['text=Total: 42 items', 'text=Saved', 'no-text=41', 'selector=.toast', 'no-selector=i', 'count=i=3', 'value=input=90125', 'url=/done', 'title=Paid',
      'js=1 > 2', 'js=() => false', 'js=missing.x', 'request=POST /reply', 'no-request=/reply', 'attr=Size:Small', 'text=basket of', 'attr=Size:Large'],
    env: { EXPECT_TIMEOUT_MS: '200' },
    status: 1,
    result: {
      verdictTriggers: ['16 expectation(s) failed'],
      expectations: [/closest text: "Total: 41 items"/, /p\.toast, hidden \(display: none\)/, /found "Total: 41 items/, /hidden element/, /2 visible matches/, /^found 2$/,
        /found "9012"/, /found "http:/, /found "Basket"/, /gave false/, /gave false/, /threw ReferenceError/, /found only "GET \/reply\?status=201 201"/, /found "GET/,
        /found "Large"/, /the page says: "Total/].map((detail) => ({ ok: false, detail })).concat({ ok: true }),
    },
    check: ({ stdout }) => assert.ok(Buffer.byteLength(stdout) <= 1600, stdout),
  },
  {
    name: 'a success that the server takes back does not pass',
    html: `<button onclick="out.textContent = 'Saved'; fetch('/reply?delay=400', { method: 'POST' }).then(() => (out.textContent = 'Rolled back'))">Save</button><p id=out></p>`,
    steps: ['click:button'],
    expect: ['text=Saved'],
    status: 1,
    output: /expectation text=Saved is not on the page/,
  },
  {
    name: 'an absence is judged after later timers',
    html: `<button onclick="setTimeout(() => (out.textContent = 'Error'), 1200)">Go</button><p id=out></p>`,
    steps: ['click:button'],
    expect: ['no-text=Error'],
    env: { EXPECT_TIMEOUT_MS: '200' },
    status: 1,
    result: { expectations: [{ ok: false, detail: /found "Go Error"/ }] },
  },
  {
    name: '--persist catches a flicker in the middle of its period',
    html: `<p id=out>Ready</p><button onclick="setTimeout(() => { out.textContent = 'Error'; setTimeout(() => (out.textContent = 'Ready'), 600); }, 1800)">Go</button>`,
    steps: ['click:button'],
    expect: ['text=Ready', 'no-text=Error'],
    flags: ['--persist', '2600'],
    status: 1,
    output: [/text=Ready held at first, but \d+ ms later is not on the page/, /no-text=Error held at first/],
  },
  {
    name: 'wait takes each of its forms',
    html: `<button onclick="setTimeout(() => { history.pushState(0, '', '/a@b=1'); document.body.append('Done'); window.ready = true; }, 200)">Go</button>`,
    steps: ['wait:load', 'click:button', 'wait:url-contains:a@b=1@5000', 'wait:url-stable=50', 'wait:text=done', 'wait:js:ready', 'wait:10', 'wait:networkidle', 'wait:domcontentloaded'],
    result: {
      steps: {
        2: { step: { kind: 'wait', target: { kind: 'urlContains', substring: 'a@b=1', timeoutMs: 5000 } } },
        3: { step: { target: { kind: 'urlStable', quietMs: 50 } } },
        6: { step: { target: { kind: 'ms', ms: 10 } }, screenshot: undefined },
      },
    },
  },
]);
