// Screenshots with the findings outlined on them.
import { data, el, fileUrl } from '../shared/dom.js';

/** @typedef {{ key: string, box: number[] }} Outline */
/** @typedef {{ screenshot: string, outlines: Outline[] }} Screen */
/** @typedef {{ view: any, screen: Screen }} Shot */

/** Each finding by its key, with its number in the list. @type {Map<string, any>} */
export const findingsByKey = new Map(data.findings.map((/** @type {any} */ finding, /** @type {number} */ index) => [finding.key, { ...finding, number: index + 1 }]));

/** @type {Map<string, { width: number, height: number }>} */
export const sizes = new Map(data.viewports.map((/** @type {any} */ size) => [size.name, size]));

/** @type {Shot[]} */
const shots = data.pages.flatMap((/** @type {any} */ page) => page.views.flatMap((/** @type {any} */ view) => view.screens.map((/** @type {Screen} */ screen) => ({ view, screen }))));

/** @param {any} finding */
export function toneOf({ intended, severity }) {
  return intended ? 'skipped' : severity === 'high' ? 'fail' : severity === 'medium' ? 'warn' : 'info';
}

/** @param {Shot} shot @param {string} [only] A key, to leave out the other outlines. */
function outlined({ view, screen }, only) {
  const { width, height } = sizes.get(view.viewport);
  const numbered = new Set();
  const outlines = screen.outlines.filter(({ key }) => !only || key === only).map(({ key, box: [x, y, wide, high] }) => {
    const finding = findingsByKey.get(key);
    const first = !numbered.has(key) && numbered.add(key);
    return el('span', { class: `outline ${toneOf(finding)}`, title: `${finding.check}: ${finding.measured}`, style: `left:${x}%;top:${y}%;width:${wide}%;height:${high}%` },
      first && !only && el('b', { class: y < 4 ? 'inside' : null, 'aria-hidden': 'true' }, finding.number));
  });
  return el('span', { class: 'screen', style: `aspect-ratio:${width}/${height};max-width:${width}px` },
    el('img', { loading: 'lazy', src: fileUrl(screen.screenshot), alt: `${view.url} at ${view.viewport}` }), outlines.reverse());
}

/** @param {Shot} shot @param {string} [only] */
function enlarge(shot, only) {
  const shown = (only ? [only] : [...new Set(shot.screen.outlines.map(({ key }) => key))]).map((key) => findingsByKey.get(key));
  const dialog = el('dialog', { class: 'lightbox', 'aria-label': 'Screenshot', onclose: () => dialog.remove(), onclick: () => dialog.close() },
    el('div', 'row', el('span', 'grow', `${shot.view.url} at ${shot.view.viewport}`), el('button', { autofocus: true }, 'Close')),
    el('div', { class: 'lightbox-view', tabindex: 0 }, outlined(shot, only),
      el('ul', 'legend', shown.map((finding) => el('li', toneOf(finding), el('b', 'toned', `${finding.number}. ${finding.check}`), ' ', finding.measured)))));
  document.body.append(dialog);
  dialog.showModal();
}

/** A whole screen, which opens at full size. @param {Shot} shot */
export function screenButton(shot) {
  return el('button', { class: 'shot', onclick: () => enlarge(shot) }, outlined(shot));
}

/** The screens of the view that shows most of a finding's elements, with only those outlined. @param {any} finding */
export function outlinedScreens({ key }) {
  const count = (/** @type {Screen[]} */ screens) => screens.flatMap(({ outlines }) => outlines).filter((outline) => outline.key === key).length;
  const showing = shots.filter(({ screen }) => count([screen]) > 0);
  const [best] = [...new Set(showing.map(({ view }) => view))].sort((a, b) => count(b.screens) - count(a.screens));
  return el('div', 'grid element-screens', showing.filter(({ view }) => view === best)
    .map((shot) => el('button', { class: 'shot', onclick: () => enlarge(shot, key) }, outlined(shot, key))));
}

/** The part of a screen around a finding, or nothing if no screen shows it. @param {any} finding */
export function closeUp({ key, url }) {
  const showing = shots.filter(({ screen }) => screen.outlines.some((outline) => outline.key === key));
  const shot = showing.find(({ view }) => view.url === url) ?? showing[0];
  if (!shot) return null;
  const { width, height } = sizes.get(shot.view.viewport);
  const [x, y, wide, high] = shot.screen.outlines.find((outline) => outline.key === key).box.map((percent, index) => (percent / 100) * (index % 2 ? height : width));
  const frame = { width: 300, height: 150 };
  const scale = Math.max(frame.width / width, Math.min(1, frame.width / (wide + 24)));
  const offset = (/** @type {number} */ start, /** @type {number} */ length, /** @type {number} */ whole, /** @type {number} */ room) =>
    Math.max(0, Math.min((start + length / 2) * scale - room / 2, start * scale - 12, whole * scale - room));
  const picture = outlined(shot, key);
  picture.style.cssText += `;max-width:none;width:${width * scale}px;margin:${-offset(y, high, height, frame.height)}px 0 0 ${-offset(x, wide, width, frame.width)}px`;
  return el('button', { class: 'shot close-up', onclick: () => enlarge(shot, key) }, picture);
}
