// report.html: the verdict and its causes, then what the other modules of this folder added.
import { data, el, link, plural, shortUrl } from '../shared/dom.js';
import { addSection, renderSections } from '../shared/sections.js';
import { code, command, findings, runFacts, showPage } from '../shared/widgets.js';
import { steps } from './steps.js';
import { goToStep } from './timeline.js';

/** @param {import('../shared/widgets.js').Finding} finding */
function stepLink({ step }) {
  return step !== undefined && el('button', { class: 'quiet', onclick: () => goToStep(step) }, step ? `Show step ${step}` : 'Show first load');
}

/** @param {any[]} checks @param {string} noun */
function tally(checks, noun) {
  const passed = checks.filter((check) => check.ok && check.tone !== 'fail').length;
  return checks.length > 0 && `${passed < checks.length ? `${passed} of ` : ''}${plural(checks.length, noun)} passed`;
}

/** @param {any} result */
function summary({ interrupted, problems = [], warnings = [], expectations = [] }) {
  const parts = [
    interrupted && 'Interrupted',
    problems.length > 0 && plural(problems.length, 'problem'),
    tally(steps.slice(1), 'step'),
    tally(expectations, 'expectation'),
    warnings.length > 0 && plural(warnings.length, 'warning'),
  ];
  return parts.filter(Boolean).join(' · ') || 'The page loaded without a problem';
}

addSection('Why it failed', (result) => findings(result.problems, 'fail', stepLink), 0);
addSection('Warnings', (result) => findings(result.warnings, 'warn', stepLink), 1);
// A comparison's note has a section of its own.
addSection('Notes', ({ notes = [], comparison }) => {
  const rest = /** @type {string[]} */ (notes).filter((note) => !comparison || !note.includes(` since ${comparison.before.runId}`));
  return rest.length > 0 && code(rest.join('\n'));
}, 11);
addSection('Run it again', (result) => result.rerun && command(result.rerun), 11);

const moved = !data.name && data.finalUrl.replace(/#\/?$/, '') !== data.requestedUrl;

showPage({
  title: [data.name ?? data.target, moved && el('span', 'journey-end', ` → ${shortUrl(data.finalUrl).split('?')[0]}`)],
  ok: data.ok,
  summary: summary(data),
  facts: [
    data.finalUrl && link(data.finalUrl),
    data.title && `“${data.title}”`,
    data.viewport && `${data.device} ${data.viewport.width}×${data.viewport.height}`,
    ...runFacts(data),
  ],
}, ...renderSections(data));
