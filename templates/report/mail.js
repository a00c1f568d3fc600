// The mail that a run's addresses received.
import { el, link } from '../shared/dom.js';
import { badge, code, fold, table } from '../shared/widgets.js';
import { addSection, addStepDetail } from './extend.js';

/**
 * @typedef {object} Letter
 * @property {string} to
 * @property {string} from
 * @property {string} subject
 * @property {string} text
 * @property {number} [step] The step that read it.
 * @property {{ url: string, label: string }[]} links
 * @property {string[]} attachments
 */

/** @param {Letter} letter @param {boolean} open */
function showLetter({ to, from, subject, text, step, links, attachments }, open) {
  const title = el('span', '', subject || '(no subject)', ' ', el('span', 'muted', `to ${to}`), ' ', badge(step ? 'info' : 'skipped', step ? `read by step ${step}` : 'unread'));
  return fold(title, () => [
    el('p', 'muted', `From ${from}`, attachments.length > 0 && `; attached: ${attachments.join(', ')}`),
    code(text),
    links.length > 0 && table(['Label', 'Link'], links.map(({ url, label }) => [label, link(url)])),
  ], open);
}

/** @param {{ mail?: Letter[] }} result */
const lettersOf = (result) => result.mail ?? [];

addSection('Mail', (result) => result.mail && lettersOf(result).map((letter) => showLetter(letter, lettersOf(result).length === 1)));

addStepDetail((step, result) => {
  const read = lettersOf(result).filter((letter) => letter.step === step.index);
  return read.length > 0 && read.map((letter) => showLetter(letter, false));
});
