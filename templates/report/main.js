// report.html: the verdict and its causes, then what the other modules of this folder added.
import { diffLink } from '../shared/changes.js';
import { data, el, link, plural, shortUrl } from '../shared/dom.js';
import { addSection, renderSections } from '../shared/sections.js';
import { acceptCommand, code, command, findings, jump, runFacts, showPage } from '../shared/widgets.js';
import { describeChanges } from './comparison.js';
import { requestLink } from './network.js';
import { nameOf, rowOf, rows } from './steps.js';
import { goToRow } from './timeline.js';

/** Kinds that are about the code or the tool, and so about no moment of the run. */
const TIMELESS_KINDS = ['unrun-changes', 'stale-code', 'changes', 'evidence', 'tool', 'usage'];

/** @param {import('../shared/widgets.js').Finding} finding */
function evidenceLinks(finding) {
  const row = rowOf(finding);
  const hasMoment = finding.step || !TIMELESS_KINDS.includes(finding.kind ?? '');
  return [hasMoment && jump(`Show ${nameOf(rows[row])}`, () => goToRow(row)), requestLink(finding), diffLink(finding)];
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
    tally(rows.filter((row) => row.index > 0), 'step'),
    tally(expectations, 'expectation'),
    warnings.length > 0 && plural(warnings.length, 'warning'),
  ];
  return parts.filter(Boolean).join(' · ') || 'The page loaded without a problem';
}

addSection('Why it failed', (result) => result.problems?.length > 0 && [findings(result.problems, 'fail', evidenceLinks), acceptCommand(result)], 0);
addSection('Warnings', (result) => findings(result.warnings, 'warn', evidenceLinks), 1);
// A comparison's note has a section of its own.
addSection('Notes', ({ notes = [], comparison }) => {
  const rest = /** @type {string[]} */ (notes).filter((note) => !comparison || !note.includes(` since ${comparison.before.runId}`));
  return rest.length > 0 && code(rest.join('\n'));
}, 11);
addSection('Run it again', (result) => result.rerun && command(result.rerun), 11);

const moved = !data.name && data.finalUrl.replace(/#\/?$/, '') !== data.requestedUrl;

const subject = data.name ?? data.target;

// The page of `runs diff` is about what changed, and a change is neither a pass nor a failure.
const heading = data.isDiff
  ? { title: `What changed in ${subject}`, summary: describeChanges(data) }
  : { title: [subject, moved && el('span', 'journey-end', ` → ${shortUrl(data.finalUrl).split('?')[0]}`)], ok: data.ok, summary: summary(data) };

showPage({
  ...heading,
  facts: [
    data.finalUrl && link(data.finalUrl),
    data.title && `“${data.title}”`,
    data.viewport && `${data.device} ${data.viewport.width}×${data.viewport.height}`,
    ...runFacts(data),
  ],
}, ...renderSections(data));
