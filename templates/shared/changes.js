// The changed lines, each coloured by whether it ran.
import { data, el, plural } from './dom.js';
import { leadTo } from './focus.js';
import { badge, fold, jump, unfold } from './widgets.js';

const FILES_OPEN = 10;

/** Each state's tone and word. @type {Record<string, [string, string]>} */
const STATES = {
  ran: ['pass', 'ran'],
  partlyRun: ['warn', 'in part'],
  notRun: ['fail', 'not run'],
  unobserved: ['skipped', 'no code'],
};

/** The card of each file, by its path. @type {Map<string, HTMLElement>} */
const cards = new Map();

/** @param {any[]} rows */
function diff(rows) {
  let last = 0;
  return el('div', { class: 'diff', tabindex: 0 }, rows.map(({ sign, line, text, state }) => {
    const gap = sign !== '-' && last > 0 && line > last + 1;
    if (sign !== '-') last = line;
    const [tone, word] = STATES[state] ?? [sign === '-' ? 'removed' : '', ''];
    return el('div', { class: `${tone} ${gap ? 'gap' : ''}`, 'data-line': sign !== '-' && line },
      el('span', 'muted', sign !== '-' && line), el('b', '', word), el('code', '', `${sign} ${text}`));
  }));
}

/** @param {any} file */
function label({ path, ran, notRun, stale, loaded, server }) {
  return [
    el('code', '', path), ' ',
    server && [badge('info', 'server'), ' '],
    stale && [badge('warn', 'the server is stale'), ' '],
    ran.length > 0 && badge('pass', `${ran.length} ran`), ' ',
    notRun.length > 0 && badge('fail', `${notRun.length} not run`), ' ',
    !loaded && el('span', 'muted', 'never loaded'),
    loaded && !stale && ran.length + notRun.length === 0 && el('span', 'muted', 'no changed line to judge'),
  ].flat();
}

/** @param {any} file @param {number} index */
function card(file, index) {
  const element = file.diff?.length ? fold(label(file), () => diff(file.diff), index < FILES_OPEN) : el('div', 'fold named', label(file));
  cards.set(file.path, element);
  return element;
}

/** A link from a finding to its line among the changed ones, if it has one. @param {import('./widgets.js').Finding} finding */
export function diffLink({ kind, source }) {
  const file = /** @type {any[]} */ (data.changes?.files ?? []).find(({ path, observable }) => observable && path === source?.file);
  const isChanged = file?.diff?.some((/** @type {any} */ { sign, line }) => sign === '+' && line === source?.line);
  if (!file || !(isChanged || kind === 'unrun-changes')) return null;
  return jump('Show in the diff', () => {
    const element = /** @type {HTMLElement} */ (cards.get(file.path));
    if (element instanceof HTMLDetailsElement) unfold(element);
    leadTo(element.querySelector(`[data-line="${Number(source?.line)}"]`) ?? element);
  });
}

/** @param {any} result A run's or a suite's. */
export function changedLines({ changes }) {
  if (!changes) return null;
  const { base, totals, files } = /** @type {{ base: string, totals: any, files: any[] }} */ (changes);
  const seen = files.filter((file) => file.observable).sort((a, b) => Number(b.notRun.length > 0) - Number(a.notRun.length > 0));
  const named = files.filter((file) => !file.observable);
  const unnamed = totals.notObservable - named.length;
  return [
    el('p', 'muted', `Since ${base}: ${totals.ran} of ${plural(totals.ran + totals.notRun, 'observable line')} ran.`),
    seen.map(card),
    named.length > 0 && fold(`${plural(totals.notObservable, 'file')} not observable`, () => [
      named.map(({ path, reason }) => el('div', 'row', el('code', '', path), el('span', 'muted', reason))),
      unnamed > 0 && el('p', 'muted', `and ${unnamed} more`),
    ], named.length <= FILES_OPEN),
  ];
}
