// The run as the player and the timeline see it.
import { data, el } from '../shared/dom.js';

/** @param {any[] | undefined} entries */
const ofFirstLoad = (entries = []) => entries.filter((entry) => entry.step === 0);

const problems = /** @type {any[]} */ (data.problems ?? []);
const flowSteps = /** @type {any[]} */ (data.steps ?? []);

const firstLoad = {
  index: 0,
  text: `Open ${data.target ?? data.requestedUrl}`,
  ok: !problems.some(({ kind, step }) => ['unreachable', 'setup'].includes(kind) && !step),
  url: data.requestedUrl,
  screenshot: data.initial?.screenshot,
  videoTime: 0,
  videoEndTime: flowSteps[0]?.videoTime ?? Infinity,
  pageErrors: ofFirstLoad(data.pageErrors),
  console: ofFirstLoad(data.console?.entries),
  network: ofFirstLoad(data.network?.entries),
};

/** @param {any} step */
function toneOf(step) {
  if (step.skipped) return 'skipped';
  if (step.optional && step.ok && step.error) return 'warn';
  return step.ok && !problems.some((problem) => problem.step === step.index) ? 'pass' : 'fail';
}

/** The first load, then the flow's steps, each with its `tone` and the `viewport` that it had. @type {any[]} */
export const steps = [firstLoad, ...flowSteps].map((step) => ({ viewport: data.viewport, ...step, tone: toneOf(step) }));

/** The pointer, where the step left it, for a parent with the viewport's shape. @param {any} step */
export function pointMark({ point, viewport: { width, height } = {} }) {
  return point && el('span', {
    class: 'point',
    title: `Pointer at ${Math.round(point.x)}, ${Math.round(point.y)}`,
    style: `left:${(100 * point.x) / width}%;top:${(100 * point.y) / height}%`,
  });
}
