// The run as the player and the timeline see it.
import { data, el } from '../shared/dom.js';

/** @param {any[] | undefined} entries */
const ofFirstLoad = (entries = []) => entries.filter((entry) => entry.step === 0);

const problems = /** @type {any[]} */ (data.problems ?? []);
const flowSteps = /** @type {any[]} */ (data.steps ?? []);

const firstLoad = {
  index: 0,
  text: `Open ${data.target ?? data.requestedUrl}`,
  ok: !problems.some(({ kind, step }) => kind === 'navigation' && !step),
  url: data.requestedUrl,
  screenshot: data.initial?.screenshot,
  videoTime: 0,
  videoEndTime: flowSteps.find((step) => step.phase !== 'before')?.videoTime ?? Infinity,
  pageErrors: ofFirstLoad(data.pageErrors),
  console: ofFirstLoad(data.console?.entries),
  network: ofFirstLoad(data.network?.entries),
};

/** @param {any} step */
function toneOf(step) {
  if (step.skipped) return 'skipped';
  if (step.ok) return problems.some((problem) => problem.step === step.index) ? 'fail' : 'pass';
  return step.optional ? 'warn' : 'fail';
}

let { viewport } = data;

/** The first load, then the flow's steps, each with its `tone` and the `viewport` that it had. @type {any[]} */
export const steps = [firstLoad, ...flowSteps].map((step) => {
  const resized = step.ok && /^viewport:\s*(\d+)x(\d+)/i.exec(step.text ?? '');
  if (resized) viewport = { width: Number(resized[1]), height: Number(resized[2]) };
  return { text: step.label, viewport, ...step, tone: toneOf(step) };
});

/** A ring on the place that the step clicked, for a parent with the viewport's shape. @param {any} step */
export function pointMark({ point, viewport: { width, height } = {} }) {
  return point && el('span', {
    class: 'point',
    title: `Pointer at ${Math.round(point.x)}, ${Math.round(point.y)}`,
    style: `left:${(100 * point.x) / width}%;top:${(100 * point.y) / height}%`,
  });
}
