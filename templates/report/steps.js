// The run as the player and the timeline see it: a row for the first load, one for each step, and
// one for the page that was judged.
import { data, el } from '../shared/dom.js';

/** Kinds that come from an event. One that names no step came before the flow's first. */
const EVENT_KINDS = [
  'page-errors', 'caught-errors', 'console-errors', 'document-4xx', 'http-4xx', 'http-5xx', 'error-bodies', 'failed-requests',
  'pending-requests', 'lost-writes', 'missing-code', 'broken-downloads', 'server-errors', 'logged-errors',
];

/** Kinds that stop a run. One that names no step came from the first load, unless a step then ran. */
const STOPPING_KINDS = ['unreachable', 'setup', 'build-errors', 'crash'];

const flowSteps = /** @type {any[]} */ (data.steps ?? []);
const [setUp, main, cleanUp] = ['before', undefined, 'after'].map((phase) => flowSteps.filter((step) => step.phase === phase));

/** @param {any[] | undefined} entries */
const ofFirstLoad = (entries = []) => entries.filter((entry) => entry.step === 0);

const firstLoad = {
  index: 0,
  text: `Open ${data.target ?? data.requestedUrl}`,
  ok: true,
  url: data.landedUrl ?? data.requestedUrl,
  // A swept page has one picture. With no step to change the page, that shows the load too.
  screenshot: data.initial?.screenshot ?? (main.length === 0 ? data.final?.screenshot : undefined),
  videoEndTime: [...main, ...cleanUp][0]?.videoTime,
  pageErrors: ofFirstLoad(data.pageErrors),
  console: ofFirstLoad(data.console?.entries),
  network: ofFirstLoad(data.network?.entries),
};

const lastRun = main.filter((step) => !step.skipped).at(-1);

const judged = {
  judged: true,
  text: 'The page that was judged',
  ok: true,
  url: data.finalUrl,
  viewport: lastRun?.viewport ?? data.viewport,
  screenshot: data.final?.screenshot,
  videoEndTime: cleanUp[0]?.videoTime,
};

const ordered = [...setUp, firstLoad, ...main, judged, ...cleanUp];

/** The place in `rows` of the row at which a problem or a warning arose. @param {{ kind?: string, step?: number }} finding */
export function rowOf({ kind = '', step }) {
  const atStart = EVENT_KINDS.includes(kind) || (STOPPING_KINDS.includes(kind) && !lastRun);
  const own = step ? ordered.findIndex(({ index }) => index === step) : -1;
  return own >= 0 ? own : ordered.indexOf(atStart ? firstLoad : judged);
}

/** @param {any} step @param {any[]} problems */
function toneOf(step, problems) {
  if (problems.length > 0) return 'fail';
  // A run that stopped early judged nothing.
  const unjudged = step.judged && (data.interrupted || [...main, ...(data.expectations ?? [])].some(({ skipped }) => skipped));
  if (step.skipped || unjudged) return 'skipped';
  // Where a check found nothing more, the last page is still that of a failed run.
  if (step.judged && !data.ok) return 'info';
  if (step.optional && step.ok && step.error) return 'warn';
  return step.ok ? 'pass' : 'fail';
}

/** Whether a row has a picture of the window, and not of one element or of the whole page. @param {any} row */
export function showsWindow({ screenshot, step, error }) {
  const isOtherShape = (step?.kind === 'look' && step.selector) || (step?.kind === 'screenshot' && step.fullPage);
  // A step that failed has the usual picture in place of its own.
  return Boolean(screenshot && (error || !isOtherShape));
}

/**
 * Each row has its `tone`, its `problems`, the `viewport` that it had and, for a step, `before`. That
 * is the picture on which the run saw its target, or else the newest one before it.
 * @type {any[]}
 */
export const rows = [];
/** @type {any} */
let newestPicture;
for (const [position, step] of ordered.entries()) {
  const problems = /** @type {any[]} */ (data.problems ?? []).filter((problem) => rowOf(problem) === position);
  const earlier = step.index > 0 && !step.skipped && newestPicture;
  const before = step.before?.screenshot ? { viewport: step.viewport ?? data.viewport, ...step.before } : earlier;
  const row = { viewport: data.viewport, ...step, before, problems, tone: toneOf(step, problems) };
  rows.push(row);
  if (showsWindow(row)) newestPicture = { screenshot: row.screenshot, viewport: row.viewport };
}

/** What a row is called in a link or a caption. @param {any} row */
export const nameOf = (row) => (row.judged ? 'the judged page' : row.index ? `step ${row.index}` : 'first load');

/** The target's outline and the pointer, for a parent with the viewport's shape. @param {any} picture */
export function targetMarks({ target, point, viewport: { width, height } = {} }) {
  const place = (/** @type {any} */ { x, y }) => `left:${(100 * x) / width}%;top:${(100 * y) / height}%`;
  return [
    target && el('span', { class: 'target', style: `${place(target)};width:${(100 * target.width) / width}%;height:${(100 * target.height) / height}%` }),
    point && el('span', { class: 'point', title: `Pointer at ${Math.round(point.x)}, ${Math.round(point.y)}`, style: place(point) }),
  ];
}

/** A row's pictures for the lightbox: before, then after. @param {any} row @returns {import('../shared/lightbox.js').Shown[]} */
export function picturesOf(row) {
  return [
    row.before && { path: row.before.screenshot, caption: `Before ${row.text}`, marks: () => targetMarks(row.before) },
    row.screenshot && { path: row.screenshot, caption: row.index ? `After ${row.text}` : row.text },
  ].filter(Boolean);
}
