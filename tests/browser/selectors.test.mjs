import assert from 'node:assert/strict';
import { cases } from '../support/cases.mjs';

const SHADOW = `<script>
  const define = (tag, html) => customElements.define(tag, class extends HTMLElement {
    connectedCallback() { this.attachShadow({ mode: 'open' }).innerHTML = html; }
  });
  define('x-button', '<button onclick="document.title = \\'pressed\\'"><slot></slot></button>');
  define('x-card', '<h2>Inner title</h2><input placeholder="Room name"><x-button>Join</x-button>');
</script>`;

const COUNTS = {
  li: 3, 'ul > li.done': 1, 'li + li': 2, 'li:has-text("MILK")': 1, 'li:has(b)': 2, 'li:not(.done)': 2, 'li:has(> b):not(:has-text("tea"))': 1,
  ':text("milk")': 1, ':text-is("Milk")': 0, ':text-matches("^m.lk$", "i")': 1, 'text=TEA': 1, 'text="tea"': 1, 'text="te"': 0, 'text=/^(tea|milk)$/': 2,
  '"tea"': 1, 'li >> nth=-2 >> text=eggs': 1, ':nth-match(li, 2) >> b': 1, '//li[@class="done"]': 1, 'b >> xpath=..': 2, 'li >> visible=true': 3,
  'role=listitem': 3, 'role=button[name="Save"]': 1, 'role=button[name="save"]': 0, 'role=button[name="save" i]': 1, 'role=button[name*="Sav"]': 2, 'role=button[name=/all$/]': 1,
  'role=button[pressed]': 1, 'role=button[disabled]': 1, 'role=heading[level=2]': 1, 'role=checkbox[checked=false]': 1, 'role=img[name="Logo"]': 1,
  'form >> role=button': 3, 'role=button[name="Shout"]': 1, 'role=cell': 1, 'label=E-mail': 1, 'label="Size"': 1, 'placeholder=room': 1, 'testid=mail': 1,
  'x-card input': 1, 'x-card >> text=Inner title': 1, '[data-n=1]': 1,
};

cases([
  {
    name: 'each form of selector matches what it does in Playwright',
    html: `<ul><li class=done><b>milk</b><li data-n=1><b>tea</b><li>eggs<li hidden>milk</ul>
      <form><button>Save</button><button aria-pressed=true>Save all</button><button disabled style="text-transform:uppercase">Shout</button>
      <label>E-mail <input data-qa=mail></label><label>Size <select><option>Large</select></label><input type=checkbox></form>
      <img alt=Logo width=9 height=9 src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>"><table><tr><td>One</table><x-card></x-card>${SHADOW}`,
    files: { '.web-tester/config.json': { testIdAttribute: 'data-qa' } },
    steps: ['click:role=button[name="Join"]'],
    expect: [...Object.entries(COUNTS).map(([selector, count]) => `count=${selector}=${count}`), 'title=pressed', 'count=label=2'],
  },
  {
    name: 'an action takes the first visible match',
    html: '<nav hidden><input class=q></nav><nav style="visibility:hidden"><input class=q></nav><input class=q id=shown>',
    steps: ['wait:.q', 'fill:.q=lamp'],
    expect: ['value=#shown=lamp'],
    result: { warnings: [] },
  },
  {
    name: 'a miss offers the closest elements as steps to paste',
    html: `<button>Place order</button><button style="display:none">Apply coupon</button><a href=/x>Help</a><input id=e-mail><p class=toast>Hi</p>
      <ul><li>milk</ul><iframe id=pay srcdoc="<input id=charge>"></iframe>`,
    steps: ['click:role=button[name="Checkout"]', 'fill:#email=a@b.test', 'click:#charge', 'click:text=Apply coupon', 'click:li >> .toggle', 'click:#filters >> a'],
    flags: ['--keep-going'],
    env: { STEP_TIMEOUT_MS: '700' },
    status: 1,
    result: {
      steps: [
        { error: 'matched nothing', details: ['closest: click:role=button[name="Place order"]'] },
        { details: ['closest: fill:#e-mail=a@b.test'] },
        { details: ['closest: click:#pay >> #charge'] },
        { error: 'matched a hidden element (display: none)' },
        { details: ['li matched 1, but the rest nothing there'] },
        { details: ['nor does #filters match anything'] },
      ],
    },
  },
  {
    name: 'an outline is short, folds rows, and each of its selectors matches one element',
    html: `<h1>Orders</h1><nav><a href=/a>Home</a> <a href=/b>Help</a></nav>
      <form><label>Search <input></label><select aria-label=Sort><option>New<option>Old</select><input type=password value=hush><button>Go "now"</button></form>
      <table>${Array.from({ length: 80 }, (_, row) => `<tr><td>Order ${row}!<td><input type=checkbox><td><button>Delete</button>`).join('')}</table>
      <span style="cursor:pointer">More</span><x-card></x-card><iframe srcdoc="<button>Framed</button>"></iframe><footer><a href=/b>Help</a></footer>${SHADOW}`,
    steps: ['outline'],
    output: [/^# Orders$/m, /^fill:role=textbox\[name="Search"\]=$/m, /New\|Old/, /… 78 more rows like that/, /tr:has-text\("Order 1!"\) >> role=button/, /iframe >> role=button\[name="Framed"\]/, /click:text="More"/],
    async check({ result, stdout }, { project }) {
      assert.ok(stdout.length < 2000 && !stdout.includes('hush'), stdout);
      const selectors = [...result.steps[0].output.matchAll(/^(?:click|fill|check|select):(.*?)=?(?: {2}\(.*)?$/gm)].map((match) => match[1]);
      assert.ok(selectors.length >= 14, stdout);
      const again = await project.run(['inspect', '/', '--quick', ...selectors.flatMap((selector) => ['--expect', `count=${selector}=1`])]);
      assert.equal(again.status, 0, again.output);
    },
  },
]);
