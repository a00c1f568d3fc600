// Selectors and locators against the real Playwright, on seeded pages.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { npmPackages } from '../support/packages.mjs';
import { Project } from '../support/project.mjs';
import { serve } from '../support/server.mjs';

const SEEDS = (process.env.SEEDS ?? '1 2 8').split(' ').map(Number);
const SELECTORS_PER_PAGE = 250;

const WORDS = ['Save', 'save draft', 'Café', 'Next', ' Next\n page ', "it's"];
// In these, $ stands for a word, # for a new id that % repeats, and @ for more markup.
const MARKUP = [
  '<div class=a>@</div>', '<div class=b>$ @</div>', '<span>$</span>', '<b>$</b> $', '<p>$<!-- c -->$</p>', '<ul><li>@<li class=a>$<li>$</ul>', '<ul role=none><li>$</ul>',
  '<section aria-label="$">@</section>', '<section>@</section>', '<nav>@</nav>', '<header>@</header>', '<form>@</form>', '<article><footer>$</footer>@</article>',
  '<div hidden>@</div>', '<div aria-hidden=true>@</div>', '<div style="visibility:hidden">@</div>', '<div style="display:contents">@</div>', '<div inert>@</div>',
  '<div aria-disabled=true role=group>@</div>', '<fieldset disabled><legend>$</legend>@</fieldset>', '<details><summary>$</summary>@</details>', '<details open><summary>$</summary>@</details>',
  '<div><template shadowrootmode=open>@<slot style="display:block"></slot></template>@</div>', '<div role=button>@</div>', '<div role="odd link">$</div>',
  '<button>$</button>', '<button aria-pressed=true><b>$</b> $</button>', '<button aria-label="$" aria-expanded=false>$</button>', '<button disabled title="$"></button>',
  '<button class=star><span hidden>$</span><div>$</div>$</button>', '<button><svg width=9 height=9><title>$</title></svg></button>', '<a href=#x><img alt="$" width=9 height=9></a>', '<a>$</a>',
  '<h2>$</h2>', '<div role=heading aria-level=3>$</div>', '<img alt="" width=9 height=9>', '<input type=submit value="$">', '<input type=reset>', '<input placeholder="$">', '<input type=search title="$">',
  '<label>$ <input type=checkbox checked></label>', '<label for=#>$</label><input id=% type=radio>', '<label>$ <select><option>$<option selected>$</select></label>',
  '<i id=# hidden>$</i><textarea aria-labelledby=% aria-label="$"></textarea>', '<label>$<input type=number value=3></label>', '<div role=checkbox aria-checked=mixed>$</div>',
  '<div role=option aria-selected=true>$</div>', '<div role=tab data-testid="$">$</div>', '<table><caption>$</caption><tr><th>$<th>$<tr><th>$<td>@</table>',
  '<table role=grid><tr><td>$</table>', '<figure>@<figcaption>$</figcaption></figure>',
];
const ROLES = `button button button link heading img textbox searchbox checkbox radio combobox option spinbutton tab list listitem region navigation
  banner contentinfo form group table row cell gridcell columnheader rowheader figure paragraph`.split(/\s+/);
const STATES = [['checkbox', 'checked', true], ['radio', 'checked', false], ['button', 'pressed', true], ['button', 'expanded', false], ['button', 'disabled', true],
  ['textbox', 'disabled', false], ['option', 'selected', true], ['heading', 'level', 3]];
const REGEXES = ['/^Save$/', '/next page/i', '/e\\s+d/', '/[\\p{L}--[a-zA-Z]]/v', "/'s/"];

function generator(seed) {
  const pick = (choices) => {
    seed = (Math.imul(seed, 1103515245) + 12345) >>> 0;
    return choices[(seed >>> 8) % choices.length];
  };
  const any = (...makers) => pick(makers)();
  let ids = 0;
  const markup = (depth) => Array.from({ length: depth ? pick([1, 2, 3]) : 45 }, () => {
    const id = `id${ids++}`;
    return pick(MARKUP).replace(/(?<!href)=[#%]/g, `=${id}`).replace(/[$@]/g, (mark) => (mark === '$' || depth === 3 ? pick(WORDS) : markup(depth + 1)));
  }).join(pick(['', '\n']));

  const text = () => JSON.stringify(pick(['Save', 'save', 'Next page', 'Café', 'save draft', "it's", 'e']));
  const tag = () => pick(['div', 'div', '.a', '.b', 'li', 'b', 'span', 'button', 'input', '*', '[role]']);
  const pseudo = (depth) => any(
    () => `:${pick(['has-text', 'text', 'text-is'])}(${text()})`, () => ':has-text("Caf\\e9 ")', () => ':text-matches("^n.xt", "i")', () => ':visible', () => ':first-child',
    () => ':nth-child(1 of .a:has(b))', () => `:${pick(['has', 'is', 'not'])}(${css(depth + 1)})`, () => `:has(${pick(['>', '+', '~'])} ${tag()})`);
  const compound = (depth) => tag() + (depth < 2 && pick([true, false]) ? pseudo(depth) : '');
  const css = (depth = 0) => any(() => compound(depth), () => compound(depth) + pick([' ', ' > ', ' + ', ' ~ ', ', ']) + compound(depth));
  const part = () => any(
    css, css, () => `text=${any(text, () => JSON.parse(text()), () => pick(REGEXES.slice(0, 4)))}`, () => `:nth-match(${tag()}, 2)`,
    () => `role=${pick(ROLES)}${any(() => '', () => `[name${pick(['=', '*=', '^='])}${text()}${pick(['', ' i'])}]`)}${pick(['', '', '[include-hidden]'])}`,
    () => ((role, state, value) => `role=${role}[${state}=${value}]`)(...pick(STATES)));
  const selector = () => any(part, part, () => `${part()} >> ${part()}`, () => `${part()} >> ${pick(['nth=1', 'nth=-1', 'visible=true', ':scope > *', ':scope + *', '* + :scope', 'div ~ :scope b'])}`);

  const pattern = () => any(text, text, () => pick(REGEXES));
  const exact = () => pick(['', ', exact: true']);
  const getter = () => any(
    () => `getByRole('${pick(ROLES)}')`, () => `getByRole('${pick(ROLES)}', { name: ${pattern()}${exact()}${pick(['', ', includeHidden: true'])} })`,
    () => ((role, state, value) => `getByRole('${role}', { ${state}: ${value} })`)(...pick(STATES)),
    () => `getBy${pick(['Text', 'Text', 'Label', 'Label', 'Placeholder', 'AltText', 'Title'])}(${pattern()}${pick(['', ', { exact: true }'])})`,
    () => `getByTestId(${pattern()})`, () => `locator(${JSON.stringify(css())}${any(() => '', () => `, { hasText: ${pattern()} }`)})`);
  const locator = () => `page.${getter()}${any(
    () => '', () => '', () => `.${getter()}`, () => pick(['.first()', '.last()', '.nth(1)', '.filter({ visible: true })']),
    () => `.filter({ ${pick(['hasText', 'hasNotText'])}: ${pattern()} })`, () => `.filter({ ${pick(['has', 'hasNot'])}: page.${getter()} })`,
    () => `.${pick(['and', 'or'])}(page.${getter()})`)}`;

  return {
    html: `<!doctype html><title>Save</title><style>.star::before { content: "Next " }</style>${markup(0).replace(/<(\w+)/g, (start) => `${start} data-n=${ids++}`)}<hr id=last>`,
    selectors: [...new Set(Array.from({ length: SELECTORS_PER_PAGE }, () => any(selector, locator)))],
  };
}

/** Expectations that hold only if the selector matches what Playwright's locator does, in its order. */
async function expectationsFor(selector, locator) {
  const numbersOf = (matches) => matches.evaluateAll((elements) => elements.map((element) => element.dataset.n ?? element.localName));
  const [all, visible] = await Promise.all([numbersOf(locator), numbersOf(locator.filter({ visible: true }))]);
  const self = (number) => (/^\d/.test(number) ? `:scope[data-n="${number}"]` : `${number}:scope`);
  // count= counts visible matches only. For a hidden one, #last stands in, which is second only if that one is there.
  const standIn = " >> locator(':scope').or(locator('#last')).nth(1)";
  const isAt = (at) => `count=${selector} >> nth=${at} >> ${self(all[at])}${visible.includes(all[at]) ? '' : standIn}=1`;
  const positions = all.length ? new Set([0, all.length >> 1, all.length - 1]) : [];
  return [`count=${selector}=${visible.length}`, `count=${selector} >> nth=${all.length}${standIn}=0`, ...[...positions].map(isAt)];
}

test('selectors and locators match what they do in Playwright', async (t) => {
  const { chromium } = createRequire(join(await npmPackages('playwright-core@1.66.1'), 'index.js'))('playwright-core');
  const executablePath = process.env.WEB_TESTER_BROWSER ?? execFileSync('sh', ['-c', 'command -v chromium-headless-shell'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath });
  t.after(() => browser.close());
  const page = await browser.newPage();
  const differences = [];
  for (const seed of SEEDS) {
    const { html, selectors } = generator(seed);
    const { origin } = await serve(t, { '/': html });
    await page.goto(origin);
    const expectations = [];
    for (const selector of selectors) {
      const locator = selector.startsWith('page.') ? new Function('page', `return ${selector}`)(page) : page.locator(selector);
      expectations.push(...await expectationsFor(selector, locator));
    }
    const project = new Project(t, {}, { WEB_TESTER_BASE_URL: origin, EXPECT_TIMEOUT_MS: '3000' });
    const run = await project.run(['inspect', '/', '--quick', ...expectations.flatMap((expectation) => ['--expect', expectation])]);
    assert.equal(run.result?.expectations.length, expectations.length, run.output);
    differences.push(...run.result.expectations.flatMap(({ ok, error, detail }, at) => (ok ? [] : [`seed ${seed}: ${expectations[at]}: ${error ?? detail}`])));
  }
  assert.deepEqual(differences, []);
});
