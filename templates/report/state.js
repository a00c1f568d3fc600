// What the page looked like and held: pictures, dialogs, downloads and storage.
import { el, fileUrl, siblingUrl } from '../shared/dom.js';
import { picture } from '../shared/lightbox.js';
import { fold, table } from '../shared/widgets.js';
import { addSection } from './extend.js';

/** @param {unknown} value */
const mono = (value) => el('code', '', String(value ?? ''));

addSection('Screenshots', ({ initial, final, steps = [] }) => {
  // A page that fits in the viewport has the same picture twice.
  const whole = (/** @type {any} */ { screenshot, screenshotFull } = {}) => screenshotFull && fileUrl(screenshotFull) !== fileUrl(screenshot ?? '') && screenshotFull;
  const shots = [
    [initial?.screenshot, 'At the start'],
    [whole(initial), 'At the start, whole page'],
    ...steps.filter((/** @type {any} */ step) => step.step?.kind === 'screenshot').map((/** @type {any} */ step) => [step.screenshot, step.text]),
    [final?.screenshot, 'At the end'],
    [whole(final), 'At the end, whole page'],
  ].filter(([path]) => path);
  return shots.length > 0 && el('div', 'grid shots', shots.map(([path, caption]) => el('figure', '', picture(path, caption), el('figcaption', '', caption))));
}, 55);

addSection('Dialogs', ({ dialogs = [] }) => dialogs.length > 0 && table(['Step', 'Type', 'Message', 'Answer'],
  dialogs.map((/** @type {any} */ { step, type, message, accepted }) => [step, type, message, accepted ? 'accepted' : 'dismissed'])), 70);

addSection('Downloads', ({ downloads = [] }) => downloads.length > 0 && table(['Step', 'File'],
  downloads.map((/** @type {any} */ { step, name, path, error }) => [step, path ? el('a', { href: siblingUrl(path), download: true }, name) : `${name} ${error ?? ''}`])), 71);

/** @param {string} title @param {any} snapshot */
function stateFold(title, { storage = {}, attrs = [] } = {}) {
  const rows = [
    ...['localStorage', 'sessionStorage'].flatMap((store) => Object.entries(storage[store] ?? {}).map((entry) => [store, ...entry])),
    ...(storage.cookies ?? []).map((/** @type {any} */ { name, value }) => ['cookie', name, value]),
    ...attrs.map((/** @type {any} */ { name, value, label }) => ['data-attr', name, label || value]),
  ];
  return rows.length > 0 && fold(title, () => table(['Where', 'Name', 'Value'], rows.map(([where, name, value]) => [where, mono(name), mono(value)])));
}

addSection('Page state', ({ initial, final }) => {
  const folds = [stateFold('At the start', initial ?? {}), stateFold('At the end', final ?? {})];
  return folds.some(Boolean) && folds;
}, 72);
