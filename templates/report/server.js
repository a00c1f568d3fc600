// What the app's server threw, and its log.
import { el, siblingUrl } from '../shared/dom.js';
import { code, note } from '../shared/widgets.js';
import { addSection, addStepDetail } from './extend.js';
import { when } from './network.js';

/** @param {any} frame */
const frameLine = ({ file, line, function: name }) => `${file}:${line}${name ? ` in ${name}` : ''}`;

/** @param {any} error */
function errorRow(error) {
  return el('div', '',
    el('div', 'row', el('code', 'grow fail toned', error.message), note(error.fatal && 'it ended the server', when(error))),
    error.frames?.length > 0 && code(error.frames.map(frameLine).join('\n')));
}

addStepDetail((step, { serverErrors = [] }) => {
  const own = /** @type {any[]} */ (serverErrors).filter((error) => error.step === step.index);
  return own.length > 0 && [el('h3', '', 'Server errors'), el('div', 'card rows', own.map((error) => errorRow({ ...error, step: undefined })))];
});

addSection('Server', ({ serverErrors = [], appLog }) => (serverErrors.length > 0 || appLog) && [
  serverErrors.length > 0 && el('div', 'card rows', serverErrors.map(errorRow)),
  appLog && el('p', 'kept', el('a', { href: siblingUrl(appLog.file) }, 'The server’s log during this run')),
], 59);
