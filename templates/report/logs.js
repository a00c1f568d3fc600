// The logs of each step, and the whole run's page errors and console.
import { el, nodes, plural, shortUrl } from '../shared/dom.js';
import { badge, code, filterable, fold, keptNote, note, table } from '../shared/widgets.js';
import { addSection, addStepDetail } from './extend.js';
import { requestFailed, requestRow, when } from './network.js';

const ROWS_IN_A_STEP = 20;

/** @type {Record<string, string>} */
const CONSOLE_TONES = { error: 'fail', assert: 'fail', warning: 'warn' };

/** @param {any} entry */
export const isConsoleError = (entry) => CONSOLE_TONES[entry.type] === 'fail';

/** @param {any} entry */
const place = ({ source, location }) => (source ? `${source.file}:${source.line}` : location && shortUrl(location));

/** @param {any} error */
function errorRow(error) {
  return el('div', '',
    el('div', 'row', el('code', 'grow fail toned', error.message), note(place(error), when(error))),
    error.stack && el('details', '', el('summary', 'muted', 'Stack'), code(error.stack)));
}

/** @param {any} entry */
function consoleRow(entry) {
  return el('div', 'row', badge(CONSOLE_TONES[entry.type] ?? 'skipped', entry.type),
    el('code', 'grow log-text', entry.text), note(place(entry), when(entry)));
}

/**
 * @param {string} title
 * @param {any[] | undefined} entries
 * @param {(entry: any) => Node} row
 * @param {(entry: any) => boolean} isError Of a long log, these are the first to get a row.
 */
function stepLog(title, entries, row, isError = () => true) {
  if (!entries?.length) return null;
  const chosen = new Set([...entries.filter(isError), ...entries.filter((entry) => !isError(entry))].slice(0, ROWS_IN_A_STEP));
  const hidden = entries.length - ROWS_IN_A_STEP;
  return nodes(el('h3', '', title), el('div', 'card rows',
    entries.filter((entry) => chosen.has(entry)).map((entry) => row({ ...entry, step: undefined })),
    hidden > 0 && note(`${hidden} more in the full log below`)));
}

addStepDetail((step) => stepLog('Page errors', step.pageErrors, errorRow));
addStepDetail((step) => stepLog('Console', step.console, consoleRow, isConsoleError));
addStepDetail((step) => stepLog('Network', step.network, requestRow, requestFailed));

addSection('Page errors', ({ pageErrors = [] }) => pageErrors.length > 0 && filterable({
  name: 'page errors',
  items: pageErrors,
  text: (/** @type {any} */ error) => `${error.message} ${place(error) ?? ''} ${when(error)}`,
  render: errorRow,
}), 60);

addSection('Variables at each throw', ({ deepErrors = [] }) => deepErrors.length > 0 && deepErrors.map((/** @type {any} */ thrown) => fold(
  [thrown.reason, ' ', note(thrown.functionName, place(thrown))],
  () => table(['Scope', 'Name', 'Value'], thrown.scopes.flatMap((/** @type {any} */ { type, vars }) =>
    Object.entries(vars).map(([name, value]) => [type, el('code', '', name), el('code', '', value)]))),
  deepErrors.length === 1,
)), 61);

addSection('Console', ({ console: { entries = [], totals = {} } = {} }) => entries.length > 0 && [
  filterable({
    name: 'console messages',
    items: entries,
    text: (/** @type {any} */ entry) => `${entry.type} ${entry.text} ${place(entry) ?? ''} ${when(entry)}`,
    groups: { Errors: isConsoleError, Warnings: (entry) => entry.type === 'warning' },
    render: consoleRow,
  }),
  keptNote(entries.length, Object.values(totals).reduce((sum, count) => sum + count, 0)),
], 62);

/** The marks on a step's line. @param {any} step */
export function logBadges({ pageErrors = [], console = [], network = [] }) {
  const errors = pageErrors.length + console.filter(isConsoleError).length;
  const failed = network.filter(requestFailed).length;
  return [
    errors > 0 && badge(pageErrors.length ? 'fail' : 'warn', plural(errors, 'error')),
    failed > 0 && badge('warn', plural(failed, 'failed request')),
  ];
}
