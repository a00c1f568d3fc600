// The changed lines, each coloured by whether it ran.
import { el, plural } from './dom.js';
import { badge, fold } from './widgets.js';

const FILES_OPEN = 10;

/** Each state's tone and word. @type {Record<string, [string, string]>} */
const STATES = {
  ran: ['pass', 'ran'],
  partlyRun: ['warn', 'in part'],
  notRun: ['fail', 'not run'],
  unobserved: ['skipped', 'no code'],
};

/** @param {any[]} rows */
function diff(rows) {
  let last = 0;
  return el('div', { class: 'diff', tabindex: 0 }, rows.map(({ sign, line, text, state }) => {
    const gap = sign !== '-' && last > 0 && line > last + 1;
    if (sign !== '-') last = line;
    const [tone, word] = STATES[state] ?? [sign === '-' ? 'removed' : '', ''];
    return el('div', `${tone} ${gap ? 'gap' : ''}`, el('span', 'muted', sign !== '-' && line), el('b', '', word), el('code', '', `${sign} ${text}`));
  }));
}

/** @param {any} file */
function label({ path, ran, notRun, stale, loaded }) {
  return [
    el('code', '', path), ' ',
    stale && badge('warn', 'the server is stale'),
    ran.length > 0 && badge('pass', `${ran.length} ran`), ' ',
    notRun.length > 0 && badge('fail', `${notRun.length} not run`), ' ',
    !loaded && el('span', 'muted', 'never loaded'),
  ];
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
    seen.map((file, index) => (file.diff?.length ? fold(label(file), () => diff(file.diff), index < FILES_OPEN) : el('div', 'fold named', label(file)))),
    named.length > 0 && fold(`${plural(totals.notObservable, 'file')} not observable`, () => [
      named.map(({ path, reason }) => el('div', 'row', el('code', '', path), el('span', 'muted', reason))),
      unnamed > 0 && el('p', 'muted', `and ${unnamed} more`),
    ], named.length <= FILES_OPEN),
  ];
}
