// How a feature adds to report.html. Drop a module (and a .css file, if need be) into this folder;
// the build embeds it, and it runs before the page is drawn:
//
//   import { code } from '../shared/widgets.js';
//   import { addSection, addStepDetail } from './extend.js';
//
//   addSection('App log', (result) => result.appLog && code(result.appLog));
//   addStepDetail((step) => step.appLog && code(step.appLog));
//
// Where the function returns nothing, nothing is shown. A .png or .jpg in the run's folder that the
// result names is embedded: show it with picture() of ../shared/lightbox.js.
import { el } from '../shared/dom.js';
import { section } from '../shared/widgets.js';

/** @typedef {import('../shared/dom.js').Child} Child */

/** @type {{ title: string, render: (result: any) => Child, order: number }[]} */
const sections = [];

/** @type {((step: any, result: any) => Child)[]} */
const stepDetails = [];

/**
 * @param {string} title
 * @param {(result: any) => Child} render
 * @param {number} order The problems are at 0, the steps at 10 and the logs from 60 on.
 */
export function addSection(title, render, order = 50) {
  sections.push({ title, render, order });
}

/** Adds to each step's details. The first load is a step with index 0. @param {(step: any, result: any) => Child} render */
export function addStepDetail(render) {
  stepDetails.push(render);
}

/** One part's fault must not cost the reader the rest of the report. @param {() => Child} render */
function guarded(render) {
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

/** @param {any} step @param {any} result */
export function renderStepDetails(step, result) {
  return stepDetails.map((render) => guarded(() => render(step, result)));
}
