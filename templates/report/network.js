// The network log, with a waterfall.
import { data, duration, el, shortUrl } from '../shared/dom.js';
import { badge, filterable, jump, keptNote, note } from '../shared/widgets.js';
import { decoded, showBody } from './bodies.js';
import { addSection } from './extend.js';

/** @type {any[]} */
const requests = data.network?.entries ?? [];
const firstStart = requests.reduce((first, { timestamp }) => Math.min(first, timestamp), Infinity);
const span = requests.reduce((longest, { timestamp, durationMs = 0 }) => Math.max(longest, timestamp + durationMs - firstStart), 1);

/** The page gave it up, or went elsewhere. @param {any} request */
const isCancelled = ({ failureText }) => failureText === 'net::ERR_ABORTED';

/** @param {any} request */
const hasErrorBody = ({ status, errorMessage }) => Boolean(errorMessage) && status < 400;

/** A mock that fails does what it was asked to. @param {any} request */
export const requestFailed = (request) => !request.mocked && !isCancelled(request) && (request.status >= 400 || Boolean(request.failureText) || hasErrorBody(request));

/** @param {any} entry */
export const when = ({ step }) => (step === undefined ? '' : step ? `step ${step}` : 'first load');

/** The label of its outcome, and its tone. @param {any} request */
function outcome(request) {
  if (isCancelled(request)) return ['cancelled', 'skipped'];
  if (hasErrorBody(request)) return [`${request.status} with an error`, 'warn'];
  const label = String(request.status || (request.failureText ? 'failed' : 'open'));
  return [label, request.mocked ? 'info' : requestFailed(request) ? 'fail' : request.status ? 'pass' : 'warn'];
}

/** @param {any} request @param {string} tone */
function waterfall({ timestamp, durationMs = 0 }, tone) {
  const start = timestamp - firstStart;
  return el('span', { class: `waterfall ${tone}`, role: 'img', 'aria-label': `From ${duration(start)}, for ${duration(durationMs)}`, title: `Started at ${duration(start)}` },
    el('i', { style: `left:${(100 * start) / span}%;width:${(100 * durationMs) / span}%` }));
}

/** @param {string} label @param {string | null | undefined} text */
const body = (label, text) => text && el('details', '', el('summary', 'muted', label), showBody(text));

/** @param {any} request */
export function requestRow(request) {
  const [label, tone] = outcome(request);
  return el('div', 'request',
    el('div', 'row', badge(tone, label), request.mocked && badge('info', 'mocked'),
      el('code', { class: 'grow log-text', title: request.url }, `${request.method} ${decoded(shortUrl(request.url))}`),
      note(!isCancelled(request) && request.failureText, request.resourceType, request.fromCache && 'cached', duration(request.durationMs ?? 0), when(request)),
      waterfall(request, tone)),
    request.errorMessage && el('p', `${tone} toned log-text`, request.errorMessage),
    body('Request body', request.requestBody),
    request.requestBodyOmitted && el('p', 'muted', 'It sent a file, a blob or a stream, which is not kept.'),
    body('Response body', request.responseBody));
}

/** @param {any} request */
function searchText(request) {
  const { method, url, failureText, resourceType, errorMessage, requestBody, responseBody } = request;
  const encoded = [url, requestBody].join(' ');
  return [
    method, encoded, decoded(encoded), decoded(encoded.replaceAll('+', ' ')), outcome(request)[0], request.mocked && 'mocked',
    failureText, resourceType, when(request), errorMessage, responseBody,
  ].filter(Boolean).join(' ');
}

const log = filterable({
  name: 'requests',
  items: requests,
  text: searchText,
  groups: {
    Failed: requestFailed,
    'Fetch and XHR': (request) => ['fetch', 'xhr'].includes(request.resourceType),
    Documents: (request) => request.resourceType === 'document',
    Mocked: (request) => request.mocked,
    Cancelled: isCancelled,
  },
  render: requestRow,
});

/** A link from a finding to the request that it is about, if the log has it. @param {any} finding */
export function requestLink({ request, step = 0 }) {
  // The log cuts a very long address short.
  const isMeant = (/** @type {any} */ { method, url }) => (url.endsWith('…') ? request.startsWith(`${method} ${url.slice(0, -1)}`) : request === `${method} ${url}`);
  const same = request ? requests.filter(isMeant) : [];
  const failed = same.filter((entry) => requestFailed(entry) || entry.open);
  const entry = failed.find((each) => each.step === step) ?? failed[0] ?? same[0];
  return entry && jump('Show the request', () => log.leadTo(entry));
}

addSection('Network', ({ network }) => requests.length > 0 && [
  log,
  keptNote(requests.length, network.count),
  !requests.some((request) => 'requestBody' in request) && el('p', 'muted kept', 'A run with --deep keeps the bodies too.'),
], 63);
