// The parts that all pages are made of. Their looks are in base.css.
import { date, duration, el, filesLeftOut, nodes, plural } from './dom.js';
import { leadTo } from './focus.js';

/** @typedef {import('./dom.js').Child} Child */
/**
 * @typedef {object} Finding A problem or warning.
 * @property {string} message
 * @property {string} [text] The message as a sentence, shown in its place.
 * @property {string} [kind]
 * @property {number} [count]
 * @property {number} [step]
 * @property {string[]} [details]
 * @property {{ file: string, line: number }} [source]
 * @property {{ firstLine: number, lines: string[] }} [excerpt] The source around that line.
 */

const PAGE_SIZE = 200;

/** A table's cell with a word this long breaks anywhere, so that it cannot widen the table. */
const LONG_WORD = /\S{24}/;

/** A coloured label. @param {string} tone pass, fail, warn, flaky, quarantined, skipped or info @param {Child} [label] */
export function badge(tone, label = tone) {
  return el('span', `badge ${tone}`, label);
}

/** Small print, with a dot between its parts. @param {unknown[]} parts */
export const note = (...parts) => el('span', 'muted', parts.filter(Boolean).join(' · '));

/** @param {number} kept @param {number} total */
export const keptNote = (kept, total) => total > kept && el('p', 'muted kept', `The run kept ${kept} of ${total.toLocaleString('en')}.`);

/** A link to another place in the page. @param {string} label @param {() => void} go */
export const jump = (label, go) => el('button', { class: 'quiet', onclick: go }, label);

/** A bar that leads to each section, and stays at the top. @param {HTMLElement} main */
function sectionBar(main) {
  const links = [...main.querySelectorAll(':scope > section')].map((part) => {
    const title = part.firstElementChild?.textContent ?? '';
    part.id = title.toLowerCase().replace(/\W+/g, '-');
    return el('a', { href: `#${part.id}` }, title);
  });
  return links.length > 1 ? el('nav', { class: 'bar sticky', 'aria-label': 'Sections' }, el('div', 'wide', links)) : '';
}

/**
 * Fills the page: a header with the verdict, a bar of its sections, then the content.
 * @param {object} top
 * @param {Child} top.title
 * @param {boolean} [top.ok] Left out, the page has no verdict.
 * @param {string} [top.verdict] Its word, if that may be another than PASS and FAIL.
 * @param {Child} [top.summary]
 * @param {Child[]} [top.facts]
 * @param {Child[]} content
 */
export function showPage({ title, ok, verdict = ok ? 'PASS' : 'FAIL', summary, facts = [] }, ...content) {
  const tone = ok === undefined ? 'info' : ok ? 'pass' : verdict === 'FAIL' ? 'fail' : 'warn';
  const main = el('main', 'wide', ...content);
  // A long address is cut short on the screen, and is whole in its tooltip.
  const titled = (/** @type {HTMLElement} */ element) => Object.assign(element, { title: element.textContent });
  document.body.prepend(
    el('header', `top ${tone}`, el('div', 'wide',
      titled(el('h1', '', ok !== undefined && [el('span', 'verdict', verdict), ' '], title)),
      summary && el('p', 'summary', typeof summary === 'string' ? summary.split(/(?<= ·) /).map((part) => [el('span', '', part), ' ']) : summary),
      el('ul', 'facts', facts.filter(Boolean).map((fact) => titled(el('li', 'clipped', fact)))))),
    sectionBar(main),
    main,
    el('footer', 'wide muted', 'Made by web-tester.',
      filesLeftOut > 0 && ` ${plural(filesLeftOut, 'large file')} did not fit in this page, and will show only beside the run's folder.`));
}

/** The header facts that any run, suite or sweep has. @param {any} run @returns {Child[]} */
export function runFacts({ startedAt, durationMs, git }) {
  return [
    date(startedAt),
    durationMs !== undefined && duration(durationMs),
    git?.commit && el('code', '', git.branch && `${git.branch} @ `, git.commit.slice(0, 8)),
  ];
}

/** @param {Child} title @param {Child[]} content */
export function section(title, ...content) {
  return el('section', '', el('h2', '', title), ...content);
}

/** A card that opens on a click, and only then builds its content. @param {Child} title @param {() => Child} build */
export function fold(title, build, open = false) {
  const details = el('details', { class: 'fold', open }, el('summary', '', title), open && build());
  if (!open) details.addEventListener('toggle', () => details.append(nodes(build())), { once: true });
  return details;
}

/** Opens a fold and builds its content now, where a click would build it a moment later. @param {HTMLDetailsElement} details */
export function unfold(details) {
  details.open = true;
  details.dispatchEvent(new Event('toggle'));
}

/** Preformatted text; anything else is shown as JSON. @param {unknown} value */
export function code(value) {
  return el('pre', { tabindex: 0 }, typeof value === 'string' ? value : JSON.stringify(value, null, 2));
}

/** A shell command with a button that copies it. @param {string} text */
export function command(text) {
  const line = el('pre', { tabindex: 0 }, text);
  const copy = async () => {
    getSelection()?.selectAllChildren(line);
    const copied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
    button.textContent = copied ? 'Copied' : 'Selected';
  };
  const button = el('button', { onclick: copy, 'aria-live': 'polite' }, 'Copy');
  return el('div', 'command', line, button);
}

/** The command that makes a run's new pictures its baselines. @param {{ accept?: string }} result */
export function acceptCommand({ accept }) {
  return accept && el('div', 'accept', el('p', 'muted', 'If the new look is right, this makes it the baseline:'), command(accept));
}

/** @param {Child} content */
function cell(content) {
  const element = el('td', '', content);
  element.classList.toggle('long', LONG_WORD.test(element.textContent ?? ''));
  return element;
}

/** @param {string[]} headings @param {Child[][]} rows */
export function table(headings, rows) {
  return el('div', { class: 'card scrolls', tabindex: 0 }, el('table', '',
    el('thead', '', el('tr', '', headings.map((heading) => el('th', { scope: 'col' }, heading)))),
    el('tbody', '', rows.map((row) => el('tr', '', row.map(cell))))));
}

/** Large figures, each [value, label, tone]. @param {[Child, string, string?][]} figures */
export function stats(figures) {
  return el('ul', 'stats', figures.map(([value, label, tone]) => el('li', `card ${tone ?? ''}`, el('b', '', value), ' ', label)));
}

/** The source around a finding's line, if the run kept it. @param {Pick<Finding, 'source' | 'excerpt'>} finding */
export function sourceExcerpt({ source, excerpt }) {
  return source && excerpt && el('div', { class: 'excerpt', role: 'group', 'aria-label': `${source.file} around line ${source.line}` },
    excerpt.lines.map((text, offset) => {
      const number = excerpt.firstLine + offset;
      return el('div', { 'aria-current': number === source.line && 'true' }, el('span', 'muted', number), el('code', '', text));
    }));
}

/** A finding's details, and its source in place of the one line that they quote. @param {Omit<Finding, 'message'>} finding */
export function findingDetails(finding) {
  const excerpt = sourceExcerpt(finding);
  const lines = finding.details ?? [];
  const quote = excerpt ? lines.findIndex((line) => line.startsWith('> ')) : -1;
  const [above, below] = quote < 0 ? [lines, []] : [lines.slice(0, quote), lines.slice(quote + 1)];
  return nodes(above.length > 0 && code(above.join('\n')), excerpt, below.length > 0 && code(below.join('\n')));
}

/**
 * @param {Finding[] | undefined} list
 * @param {'fail' | 'warn'} tone
 * @param {(finding: Finding) => Child} [action] Something to add to each, such as a link.
 */
export function findings(list, tone, action) {
  if (!list?.length) return null;
  return el('ol', `findings ${tone}`, list.map((finding) => {
    const { kind, count = 1, details = [], source } = finding;
    const message = finding.text ?? finding.message;
    const place = source && `${source.file}:${source.line}`;
    return el('li', '',
      el('div', 'row', el('p', 'grow', message), count > 1 && badge(tone, `${count} times`), kind && el('span', 'muted', kind), action?.(finding)),
      place && ![message, ...details].some((line) => line.includes(place)) && el('code', '', place),
      findingDetails(finding));
  }));
}

/**
 * Buttons of which one is pressed.
 * @template Value
 * @param {string} name What they choose, for screen readers.
 * @param {[Child, Value][]} options
 * @param {(value: Value) => void} choose
 */
export function choices(name, options, choose, initial = 0) {
  const buttons = options.map(([label, value], index) => el('button', {
    'aria-pressed': String(index === initial),
    onclick: () => {
      buttons.forEach((button, other) => button.setAttribute('aria-pressed', String(other === index)));
      choose(value);
    },
  }, label));
  return el('div', { class: 'choices', role: 'group', 'aria-label': name }, buttons);
}

/**
 * A list with a search box and buttons for groups. It draws a few hundred items at a time, and its
 * leadTo(item) takes the reader to one.
 * @template Item
 * @param {object} list
 * @param {string} list.name What it holds, such as "requests".
 * @param {Item[]} list.items
 * @param {(item: Item) => string} list.text What the search reads.
 * @param {(item: Item) => Child} list.render
 * @param {Record<string, (item: Item) => boolean>} [list.groups]
 * @param {string} [list.layout] The class of the items' parent: "card rows" or "grid".
 */
export function filterable({ name, items, text, render, groups = {}, layout = 'card rows' }) {
  const shown = el('div', layout);
  const more = el('button', { class: 'more', onclick: () => draw() });
  const none = el('p', { class: 'muted', role: 'status' });
  const search = el('input', { type: 'search', placeholder: `Filter ${name}`, 'aria-label': `Filter ${name}`, oninput: () => restart() });
  let [group, waiting] = [items, items];

  function draw() {
    shown.append(nodes(...waiting.slice(0, PAGE_SIZE).map(render)));
    waiting = waiting.slice(PAGE_SIZE);
    more.hidden = waiting.length === 0;
    more.textContent = `Show more (${waiting.length} left)`;
  }

  function restart(chosen = group) {
    group = chosen;
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    waiting = words.length === 0 ? group : group.filter((item) => {
      const searched = text(item).toLowerCase();
      return words.every((word) => searched.includes(word));
    });
    shown.hidden = waiting.length === 0;
    none.textContent = shown.hidden ? `No ${name} match.` : '';
    shown.replaceChildren();
    draw();
  }

  const options = Object.entries({ All: () => true, ...groups })
    .map(([label, belongs]) => ({ label, members: items.filter(belongs) }))
    .filter(({ members }) => members.length > 0)
    .map(({ label, members }) => /** @type {[string, Item[]]} */ ([`${label} ${members.length}`, members]));
  const kinds = choices(`Kinds of ${name}`, options, restart);

  function leadToItem(/** @type {Item} */ item) {
    search.value = '';
    kinds.querySelector('button')?.click();
    const position = items.indexOf(item);
    while (shown.children.length <= position) draw();
    leadTo(/** @type {HTMLElement} */ (shown.children[position]));
  }

  restart();
  return Object.assign(el('div', '', el('div', 'row filters', search, options.length > 1 && kinds), shown, none, more), { leadTo: leadToItem });
}
