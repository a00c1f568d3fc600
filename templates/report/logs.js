// Page errors, console and network: for each step, and for the whole run.
import { duration, el, nodes, plural, shortUrl } from '../shared/dom.js';
import { badge, code, filterable, fold, table } from '../shared/widgets.js';
import { addSection, addStepDetail } from './extend.js';

const ROWS_IN_A_STEP = 20;

/** @type {Record<string, string>} */
const CONSOLE_TONES = { error: 'fail', assert: 'fail', warning: 'warn' };

/** @param {any} request */
export const requestFailed = (request) => request.status >= 400 || Boolean(request.failureText);

/** @param {any} entry */
export const isConsoleError = (entry) => CONSOLE_TONES[entry.type] === 'fail';

/** @param {any} entry */
const place = ({ source, location }) => (source ? `${source.file}:${source.line}` : location && shortUrl(location));

/** @param {any} entry */
const when = ({ step }) => (step === undefined ? '' : step ? `step ${step}` : 'first load');

/** @param {unknown[]} parts */
const note = (...parts) => el('span', 'muted', parts.filter(Boolean).join(' · '));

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

/** @param {any} request */
function requestRow(request) {
  const bodies = [['Request body', request.requestBody], ['Response body', request.responseBody]].filter(([, body]) => body);
  const tone = requestFailed(request) ? 'fail' : request.status ? 'pass' : 'warn';
  return el('div', '',
    el('div', 'row', badge(tone, request.status || (request.failureText ? 'failed' : 'open')),
      el('code', 'grow log-text', `${request.method} ${shortUrl(request.url)}`),
      note(request.failureText, request.resourceType, request.fromCache && 'cached', duration(request.durationMs ?? 0), when(request))),
    bodies.map(([label, body]) => el('details', '', el('summary', 'muted', label), code(body))));
}

/** @param {string} title @param {any[] | undefined} entries @param {(entry: any) => Node} row */
function stepLog(title, entries, row) {
  if (!entries?.length) return null;
  const hidden = entries.length - ROWS_IN_A_STEP;
  return nodes(el('h3', '', title), el('div', 'card rows',
    entries.slice(0, ROWS_IN_A_STEP).map((entry) => row({ ...entry, step: undefined })),
    hidden > 0 && note(`${hidden} more in the full log below`)));
}

/** @param {number} kept @param {number} total */
const keptNote = (kept, total) => total > kept && el('p', 'muted kept', `The run kept ${kept} of ${total.toLocaleString('en')}.`);

addStepDetail((step) => stepLog('Page errors', step.pageErrors, errorRow));
addStepDetail((step) => stepLog('Console', step.console, consoleRow));
addStepDetail((step) => stepLog('Network', step.network, requestRow));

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

addSection('Network', ({ network: { entries = [], count = 0 } = {} }) => entries.length > 0 && [
  filterable({
    name: 'requests',
    items: entries,
    text: (/** @type {any} */ request) => [request.method, request.url, request.status, request.failureText, request.resourceType, when(request)].join(' '),
    groups: {
      Failed: requestFailed,
      'Fetch and XHR': (request) => ['fetch', 'xhr'].includes(request.resourceType),
      Documents: (request) => request.resourceType === 'document',
    },
    render: requestRow,
  }),
  keptNote(entries.length, count),
], 63);

/** The marks on a step's line. @param {any} step */
export function logBadges({ pageErrors = [], console = [], network = [] }) {
  const errors = pageErrors.length + console.filter(isConsoleError).length;
  const failed = network.filter(requestFailed).length;
  return [
    errors > 0 && badge(pageErrors.length ? 'fail' : 'warn', plural(errors, 'error')),
    failed > 0 && badge('warn', plural(failed, 'failed request')),
  ];
}
