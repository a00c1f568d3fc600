// What changed since an earlier run or a baseline, with a slider between the two pictures.
import { data, date, el, fileUrl, plural } from '../shared/dom.js';
import { badge, choices, fold, table } from '../shared/widgets.js';
import { addSection } from './extend.js';

const ROWS_UNFOLDED = 6;

/** Screen pixels for each of the page's; 0 fits the picture to its frame. @type {[string, number][]} */
const ZOOMS = [['Fit', 0], ['100%', 1], ['200%', 2], ['400%', 4]];

/** @param {number} part @param {number} whole */
const percent = (part, whole) => `${(100 * part) / whole}%`;

/** @param {any} picture @param {[string, string]} labels */
function slider({ before, after, regions, regionCount }, labels) {
  const width = Math.max(before.width, after.width);
  const height = Math.max(before.height, after.height);
  const layer = (/** @type {any} */ side, /** @type {string} */ label) =>
    el('div', 'layer', el('img', { src: fileUrl(side.screenshot), alt: label, draggable: 'false', style: `width:${percent(side.width, width)}` }));
  const outlines = /** @type {any[]} */ (regions).map((region) => el('span', {
    class: 'region',
    style: `left:${percent(region.x, width)};top:${percent(region.y, height)};width:${percent(region.width, width)};height:${percent(region.height, height)}`,
  }));
  const marks = el('div', 'layer', outlines);

  const slide = () => stack.style.setProperty('--split', `${range.value}%`);
  const range = el('input', { type: 'range', step: 'any', 'aria-label': `${labels[0]} on the left, ${labels[1].toLowerCase()} on the right`, oninput: slide });
  const moveTo = (/** @type {number} */ share) => {
    range.value = String(100 * share);
    slide();
  };
  const drag = (/** @type {PointerEvent} */ event) => event.buttons && moveTo((event.clientX - stack.getBoundingClientRect().left) / stack.offsetWidth);
  const stack = el('div', { class: 'stack', style: `aspect-ratio:${width}/${height}`, onpointerdown: drag, onpointermove: drag },
    layer(after, labels[1]), layer(before, labels[0]), marks);
  const middle = (/** @type {any} */ region) => (region.x + region.width / 2) / width;
  moveTo(regions.length ? middle(regions[0]) : 0.5);

  const view = el('div', { class: 'stack-view', tabindex: 0 }, stack);
  let current = regions[0];
  const reveal = (/** @type {any} */ region) => {
    current = region;
    moveTo(middle(region));
    view.scrollTop = (region.y / height) * stack.offsetHeight - view.clientHeight / 3;
    view.scrollLeft = middle(region) * stack.offsetWidth - view.clientWidth / 2;
  };
  const zoom = (/** @type {number} */ factor) => {
    stack.classList.toggle('zoomed', factor > 0);
    stack.style.setProperty('--zoom', String(factor));
    if (current) reveal(current);
  };
  if (regions.length) requestAnimationFrame(() => reveal(regions[0]));
  const outlined = el('input', { type: 'checkbox', checked: true, onchange: () => (marks.hidden = !outlined.checked) });
  const whole = (/** @type {string} */ label, /** @type {number} */ share) => el('button', { onclick: () => moveTo(share) }, label);
  return el('div', { class: 'comparison', style: `--widest:${data.viewport?.width ?? width}px` },
    el('div', 'card slider', el('div', 'row', whole(labels[0], 1), range, whole(labels[1], 0)), view,
      el('div', 'row zoom', el('span', 'muted', 'Zoom'), choices('Zoom', ZOOMS, zoom))),
    el('div', 'card rows',
      el('div', 'row', el('b', 'grow', `${plural(regionCount, 'region')} changed`), el('label', 'muted', outlined, ' Outline')),
      /** @type {any[]} */ (regions).map((region) => el('div', '',
        el('button', { class: 'quiet', onclick: () => reveal(region) }, `${region.width}×${region.height} at ${region.x}, ${region.y}`),
        /** @type {any[]} */ (region.elements).map(({ element, text }) => el('p', 'muted', el('code', '', element), text && ` “${text}”`))))));
}

/** @param {any} picture */
const canSlide = (picture) => picture?.before.screenshot && picture.after.screenshot;

/** @param {any[]} changes */
const textTable = (changes) => table(['Element', 'Before', 'After'], changes.map(({ element, before, after }) =>
  [el('code', '', element), before && el('del', 'fail', before), after && el('ins', 'pass', after)]));

/** @param {any} comparison */
function facts({ errors, requests, text = [] }) {
  const error = (/** @type {string} */ tone, /** @type {string} */ label) => (/** @type {any} */ { message }) =>
    el('div', 'row', badge(tone, label), el('code', 'grow', message));
  const listed = [...errors.new.map(error('fail', 'new')), ...errors.fixed.map(error('pass', 'fixed'))];
  return [
    listed.length > 0 && [el('h3', '', 'Errors'), el('div', 'card rows', listed)],
    requests.length > 0 && [el('h3', '', 'Requests'), table(['Request', 'Before', 'After'],
      /** @type {any[]} */ (requests).map(({ request, before, after }) => [el('code', '', request), before ?? '–', after ?? '–']))],
    text.length > 0 && [el('h3', '', 'Text'), text.length > ROWS_UNFOLDED ? fold(plural(text.length, 'change'), () => textTable(text)) : textTable(text)],
  ];
}

/** The summary of the page of `runs diff`. @param {any} result The later run's. */
export function describeChanges({ ok, comparison: { before, changed, errors, requests, text = [], picture } }) {
  const counted = (/** @type {number} */ count, /** @type {string} */ noun) => count > 0 && plural(count, noun);
  const verdict = (/** @type {boolean} */ passed) => (passed ? 'passed' : 'failed');
  return [
    !changed && 'No change',
    counted(errors.new.length, 'new error'), counted(errors.fixed.length, 'fixed error'), counted(requests.length, 'changed request'),
    counted(text.length, 'text change'), counted(picture?.regionCount ?? 0, 'changed region'),
    before.ok === ok ? `both runs ${verdict(ok)}` : `the earlier run ${verdict(before.ok)} and the later one ${verdict(ok)}`,
  ].filter(Boolean).join(' · ');
}

addSection('Baselines that differ', ({ baselines = [] }) => baselines.some(canSlide) && /** @type {any[]} */ (baselines).filter(canSlide)
  .map((picture) => [el('h3', '', picture.name), slider(picture, ['Baseline', 'Now'])]), 3);

addSection('Before and after', ({ comparison }) => {
  if (!comparison) return null;
  const { before, changed, picture } = comparison;
  return el('div', '',
    el('p', 'muted', `${changed ? 'Compared with' : 'No change since'} run ${before.runId} of ${date(before.startedAt)}, which ${before.ok ? 'passed' : 'failed'}.`),
    ...facts(comparison),
    canSlide(picture) && [el('h3', '', 'Picture'), slider(picture, ['Before', 'After'])]);
}, data.isDiff ? -1 : 4);
