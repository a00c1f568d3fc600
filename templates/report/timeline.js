// The list of steps beside the player. Choosing a step moves the player, and the reverse.
import { data, duration, el, fileUrl, link, nodes, shortUrl } from '../shared/dom.js';
import { reveal } from '../shared/focus.js';
import { openLightbox } from '../shared/lightbox.js';
import { badge, code } from '../shared/widgets.js';
import { addSection, renderStepDetails } from './extend.js';
import { logBadges } from './logs.js';
import { Player } from './player.js';
import { picturesOf, rowOf, rows } from './steps.js';

/** @type {Record<string, [string, string]>} */
const MARKS = {
  pass: ['✓', 'passed'], fail: ['✕', 'failed'], warn: ['!', 'failed, but optional'], skipped: ['–', 'skipped'], info: ['•', 'no further problem'],
};

/** @param {string} tone */
const mark = (tone) => el('span', { class: `mark ${tone}`, role: 'img', 'aria-label': MARKS[tone][1] }, MARKS[tone][0]);

/** @param {any} row */
function stepPictures(row) {
  const pictures = picturesOf(row);
  return pictures.length > 0 && el('div', 'step-pictures', pictures.map(({ path, caption, marks }, index) => el('figure', '',
    el('button', { class: 'step-picture', onclick: () => openLightbox(pictures, index) }, el('img', { src: fileUrl(path), alt: caption }), marks?.()),
    row.index > 0 && el('figcaption', '', marks ? 'Before' : 'After'))));
}

/** @param {any} row */
function details(row) {
  if (row.skipped) return el('p', 'muted', 'This step did not run.');
  // A step's own failure is its `error`.
  const others = /** @type {any[]} */ (row.problems).filter(({ kind }) => kind !== 'step' || !row.error);
  return nodes(
    row.error && el('p', `toned ${row.tone}`, row.error),
    row.details?.length > 0 && code(row.details.join('\n')),
    others.map((problem) => el('p', 'toned fail', problem.text ?? problem.message)),
    row.judged && row.tone === 'skipped' && el('p', 'muted', 'The run stopped early, so no expectation was checked on it.'),
    row.output && code(row.output),
    row.evalResult !== undefined && [el('h3', '', 'Value'), code(JSON.stringify(row.evalResult, null, 2))],
    stepPictures(row),
    row.url && el('p', 'muted clipped', 'On ', link(row.url, shortUrl(row.url))),
    ...(row.judged ? [] : renderStepDetails(row, data)));
}

/** @param {any} row @param {number} index */
function stepItem(row, index) {
  const line = el('button', { class: 'step-line', 'aria-expanded': 'false', onclick: () => goToRow(index) },
    mark(row.tone), el('span', 'muted number', row.index > 0 && row.index),
    el('span', 'row grow', el(row.judged ? 'b' : 'code', 'step-text', row.text), row.phase && badge('info', row.phase), logBadges(row)),
    el('span', 'muted time', row.skipped ? 'skipped' : row.durationMs !== undefined && duration(row.durationMs)));
  return { line, item: el('li', `step ${row.tone}`, line) };
}

const items = rows.map(stepItem);
const panel = el('div', 'step-details');

/** @param {Element} element */
function isOnScreen(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

const player = new Player(data, rows, (index) => {
  // A reader who has left for the logs is not pulled back.
  const watched = isOnScreen(player.element);
  items.forEach(({ line }, other) => line.setAttribute('aria-expanded', String(other === index)));
  panel.replaceChildren(details(rows[index]));
  items[index].item.append(panel);
  if (watched) reveal(items[index].item);
});

/** Shows a row, and takes the reader there. @param {number} index */
export function goToRow(index) {
  player.select(index);
  items[player.index].line.focus({ preventScroll: true });
  reveal(items[player.index].item);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {Element} */ (event.target);
  if (target.matches('input[type=search]') || event.altKey || event.ctrlKey || event.metaKey) return;
  const needsArrows = target.matches('input[type=range]') || (target !== document.body && !target.matches('button') && target.scrollWidth > target.clientWidth);
  if (event.key === 'ArrowLeft' && !needsArrows) goToRow(player.index - 1);
  else if (event.key === 'ArrowRight' && !needsArrows) goToRow(player.index + 1);
  else if (event.key === 'k') player.toggle();
  else if (event.key === 'b') player.showSide(!player.showsBefore);
}

/** @param {any} expectation */
function expectationItem({ ok, skipped, text, detail }) {
  return el('li', 'expectation', mark(skipped ? 'skipped' : ok ? 'pass' : 'fail'),
    el('div', 'grow', el('code', '', text), detail && el('p', 'muted detail', detail)));
}

addSection('Steps', ({ expectations = [], problems = [] }) => {
  player.select(problems.length > 0 ? rowOf(problems[0]) : rows.findIndex((row) => row.judged));
  document.addEventListener('keydown', onKey);
  const loaded = data.status !== null || rows.some((row) => row.index > 0 && !row.skipped) || data.ok;
  const watchable = loaded && (data.video || rows.some((row) => row.screenshot));
  return el('div', watchable ? 'flow' : '', watchable && player.element,
    el('div', 'timeline',
      el('ol', 'card', items.map(({ item }) => item)),
      expectations.length > 0 && [el('h3', '', 'Expectations'), el('ul', 'card rows', expectations.map(expectationItem))]));
}, 10);
