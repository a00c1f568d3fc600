// The list of steps beside the player. Choosing a step moves the player, and the reverse.
import { data, duration, el, fileUrl, link, nodes, shortUrl } from '../shared/dom.js';
import { openLightbox } from '../shared/lightbox.js';
import { badge, code } from '../shared/widgets.js';
import { addSection, renderStepDetails } from './extend.js';
import { logBadges } from './logs.js';
import { Player } from './player.js';
import { pointMark, steps } from './steps.js';

/** @type {Record<string, [string, string]>} */
const MARKS = { pass: ['✓', 'passed'], fail: ['✕', 'failed'], warn: ['!', 'failed, but optional'], skipped: ['–', 'skipped'] };

/** @param {string} tone */
const mark = (tone) => el('span', { class: `mark ${tone}`, role: 'img', 'aria-label': MARKS[tone][1] }, MARKS[tone][0]);

/** @param {any} step */
function stepPicture(step) {
  const enlarge = () => openLightbox([{ path: step.screenshot, caption: step.text }]);
  return el('button', { class: 'step-picture', onclick: enlarge },
    el('img', { src: fileUrl(step.screenshot), alt: `The page after ${step.text}` }), pointMark(step));
}

/** @param {any} step */
function details(step) {
  if (step.skipped) return el('p', 'muted', 'This step did not run.');
  return nodes(
    step.error && el('p', `toned ${step.tone}`, step.error),
    step.details?.length > 0 && code(step.details.join('\n')),
    step.output && code(step.output),
    step.evalResult !== undefined && [el('h3', '', 'Value'), code(JSON.stringify(step.evalResult, null, 2))],
    step.screenshot && stepPicture(step),
    step.url && el('p', 'muted', 'On ', link(step.url, shortUrl(step.url))),
    ...renderStepDetails(step, data));
}

/** @param {any} step @param {number} index */
function stepItem(step, index) {
  const line = el('button', { class: 'step-line', 'aria-expanded': 'false', onclick: () => player.select(index) },
    mark(step.tone), el('span', 'muted number', index > 0 && step.index),
    el('span', 'row grow', el('code', '', step.text), step.phase && badge('info', step.phase), logBadges(step)),
    el('span', 'muted time', step.skipped ? 'skipped' : step.durationMs !== undefined && duration(step.durationMs)));
  return { line, item: el('li', `step ${step.tone}`, line) };
}

const items = steps.map(stepItem);
const panel = el('div', 'step-details');

const player = new Player(data, steps, (index) => {
  items.forEach(({ line }, other) => line.setAttribute('aria-expanded', String(other === index)));
  panel.replaceChildren(details(steps[index]));
  items[index].item.append(panel);
});

/** Shows a step, and takes the reader there. @param {number} index */
export function goToStep(index) {
  player.select(index);
  items[player.index].line.focus({ preventScroll: true });
  items[player.index].line.scrollIntoView({ block: 'center' });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const typing = event.target instanceof HTMLInputElement || event.target instanceof HTMLPreElement;
  if (typing || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === 'ArrowLeft') goToStep(player.index - 1);
  else if (event.key === 'ArrowRight') goToStep(player.index + 1);
  else if (event.key === 'k') player.toggle();
}

/** @param {any} expectation */
function expectationItem({ ok, skipped, text, detail }) {
  return el('li', 'expectation', mark(skipped ? 'skipped' : ok ? 'pass' : 'fail'),
    el('div', 'grow', el('code', '', text), detail && el('p', 'muted detail', detail)));
}

addSection('Steps', ({ expectations = [] }) => {
  const failed = steps.findIndex((step) => step.tone === 'fail');
  player.select(failed < 0 ? player.lastRun : failed);
  document.addEventListener('keydown', onKey);
  const loaded = steps[0].ok || player.lastRun > 0;
  const watchable = loaded && (data.video || steps.some((step) => step.screenshot));
  return el('div', watchable ? 'flow' : '', watchable && player.element,
    el('div', 'timeline',
      el('ol', 'card', items.map(({ item }) => item)),
      expectations.length > 0 && [el('h3', '', 'Expectations'), el('ul', 'card rows', expectations.map(expectationItem))]));
}, 10);
