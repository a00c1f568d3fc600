import { changedLines } from '../shared/changes.js';
import { el } from '../shared/dom.js';
import { addSection } from '../shared/sections.js';

/** What impact found no check for. @param {any} suite */
function uncovered({ plan }) {
  const files = /** @type {{ path: string, lines?: number[] }[]} */ (plan?.uncovered ?? []);
  return files.length > 0 && el('div', 'card rows', files.slice(0, 500).map(({ path, lines }) => el('div', 'row',
    el('code', '', path), el('span', 'muted', lines ? `line ${lines.join(', ')}` : 'no rule, journey or swept page'))));
}

addSection('Not covered', uncovered, 19);
addSection('Changed lines', changedLines, 20);
