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
import { guarded } from '../shared/sections.js';

export { addSection } from '../shared/sections.js';

/** @typedef {import('../shared/dom.js').Child} Child */

/** @type {((step: any, result: any) => Child)[]} */
const stepDetails = [];

/** Adds to each step's details. The first load is a step with index 0. @param {(step: any, result: any) => Child} render */
export function addStepDetail(render) {
  stepDetails.push(render);
}

/** @param {any} step @param {any} result */
export function renderStepDetails(step, result) {
  return stepDetails.map((render) => guarded(() => render(step, result)));
}
