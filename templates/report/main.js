// report.html: the verdict and its causes, then what the other modules of this folder added.
import { data, el, link, plural } from '../shared/dom.js';
import { addSection, renderSections } from '../shared/sections.js';
import { command, findings, runFacts, showPage } from '../shared/widgets.js';
import { goToStep } from './timeline.js';

/** @param {import('../shared/widgets.js').Finding} finding */
function stepLink({ step }) {
  return step !== undefined && el('button', { class: 'quiet', onclick: () => goToStep(step) }, step ? `Show step ${step}` : 'Show first load');
}

/** @param {any[]} checks @param {string} noun */
function tally(checks, noun) {
  const passed = checks.filter((check) => check.ok && !check.skipped).length;
  return checks.length > 0 && `${passed < checks.length ? `${passed} of ` : ''}${plural(checks.length, noun)} passed`;
}

/** @param {any} result */
function summary({ interrupted, problems = [], warnings = [], steps = [], expectations = [] }) {
  const parts = [
    interrupted && 'Interrupted',
    problems.length > 0 && plural(problems.length, 'problem'),
    tally(steps, 'step'),
    tally(expectations, 'expectation'),
    warnings.length > 0 && plural(warnings.length, 'warning'),
  ];
  return parts.filter(Boolean).join(' · ') || 'The page loaded without a problem';
}

addSection('Why it failed', (result) => findings(result.problems, 'fail', stepLink), 0);
addSection('Warnings', (result) => findings(result.warnings, 'warn', stepLink), 1);
addSection('Summary', (result) => result.summary && el('p', 'card prose', result.summary), 2);
addSection('Run it again', (result) => result.rerun && command(result.rerun), 11);

showPage({
  title: data.name ?? data.target,
  ok: data.ok,
  summary: summary(data),
  facts: [
    data.finalUrl && link(data.finalUrl),
    data.title && `“${data.title}”`,
    data.viewport && `${data.device} ${data.viewport.width}×${data.viewport.height}`,
    ...runFacts(data),
  ],
}, ...renderSections(data));
