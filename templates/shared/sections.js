// The sections of a page, which any of its modules can add to before main.js draws them.
import { el } from './dom.js';
import { section } from './widgets.js';

/** @typedef {import('./dom.js').Child} Child */

/** @type {{ title: string, render: (result: any) => Child, order: number }[]} */
const sections = [];

/**
 * Where render returns nothing, nothing is shown.
 * @param {string} title
 * @param {(result: any) => Child} render
 * @param {number} order The problems are at 0, the steps or entries at 10 and the logs from 60 on.
 */
export function addSection(title, render, order = 50) {
  sections.push({ title, render, order });
}

/** One part's fault must not cost the reader the rest of the page. @param {() => Child} render */
export function guarded(render) {
  try {
    return render() || null;
  } catch (error) {
    reportError(error);
    return el('p', 'fail toned', `This part could not be shown: ${error}`);
  }
}

/** @param {any} result */
export function renderSections(result) {
  return sections.sort((a, b) => a.order - b.order).map(({ title, render }) => {
    const content = guarded(() => render(result));
    return content && section(title, content);
  });
}
