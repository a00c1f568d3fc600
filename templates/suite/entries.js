// A suite's entries: journeys as rows, and pages as a grid of thumbnails.
import { duration, el, link, plural, siblingUrl } from '../shared/dom.js';
import { picture } from '../shared/lightbox.js';
import { addSection } from '../shared/sections.js';
import { acceptCommand, badge, command, filterable, findings } from '../shared/widgets.js';

/** The tone of each outcome, in the order of the list. @type {Record<string, string>} */
const TONES = { failed: 'fail', flaky: 'flaky', quarantined: 'quarantined', skipped: 'skipped', passed: 'pass' };

/** @param {any} entry */
export const label = ({ name, device }) => (device ? `${name} on ${device}` : name);

/** The entry's name, as a link to its report if it has one. Its server may be long gone. @param {any} entry */
export function entryLink(entry) {
  const report = entry.report ?? entry.failedAttempts?.at(-1)?.report;
  return el(report ? 'a' : 'span', { href: report && siblingUrl(report), title: label(entry) }, label(entry));
}

/** @param {any} entry */
function facts({ status, attempts, durationMs, warnings = [], detailJson, report, kind, finalUrl }) {
  return el('span', 'row muted',
    status && el('span', '', `HTTP ${status}`),
    attempts > 1 && el('span', '', plural(attempts, 'attempt')),
    durationMs !== undefined && el('span', '', duration(durationMs)),
    warnings.length > 0 && badge('warn', plural(warnings.length, 'warning')),
    report && el('a', { href: siblingUrl(report) }, 'Report'),
    detailJson && el('a', { href: siblingUrl(detailJson) }, 'JSON'),
    kind === 'page' && finalUrl && link(finalUrl, 'Live page'));
}

/** @param {any} attempt @param {number} index */
function failedAttempt({ problems = [], report }, index) {
  const name = `Attempt ${index + 1}`;
  return el('p', 'muted attempt', report ? el('a', { href: siblingUrl(report) }, name) : name, ` failed: ${problems[0]?.text ?? ''}`);
}

/** @param {any} entry */
function story(entry) {
  const { problems = [], warnings = [], failedAttempts = [], reasons = [], rerun } = entry;
  const gist = problems[0] ?? warnings[0];
  return [
    gist && el('details', problems.length ? 'fail' : 'warn', el('summary', 'toned gist', gist.text ?? gist.message), findings(problems, 'fail'), findings(warnings, 'warn')),
    failedAttempts.map(failedAttempt),
    rerun && el('details', '', el('summary', 'muted', 'Run it again'), command(rerun), acceptCommand(entry)),
    /** @type {string[]} */ (reasons).map((reason) => el('p', 'muted', reason)),
  ];
}

/** @param {any} entry */
function card(entry) {
  const about = entry.description ?? entry.title;
  // What a reader wants to see of a flaky entry is the attempt that failed.
  const failure = entry.outcome === 'flaky' && entry.failedAttempts?.at(-1)?.screenshot;
  return el('article', `entry ${TONES[entry.outcome]}`,
    failure ? picture(failure, `${label(entry)}, as it failed`) : entry.screenshot ? picture(entry.screenshot, label(entry)) : el('div', 'no-picture muted', 'No picture'),
    el('div', 'entry-text',
      el('p', 'entry-name', badge(TONES[entry.outcome], entry.outcome), ' ', entryLink(entry)),
      about && el('p', 'muted about', about), facts(entry), ...story(entry)));
}

/** @param {any[]} entries @param {string} name @param {string} layout */
function list(entries, name, layout) {
  const outcomes = Object.keys(TONES);
  return entries.length > 0 && filterable({
    name,
    layout,
    items: entries.sort((a, b) => outcomes.indexOf(a.outcome) - outcomes.indexOf(b.outcome)),
    text: (entry) => [label(entry), entry.title, entry.description, ...[entry.problems, entry.warnings].flat().map((finding) => finding?.message)].join(' '),
    groups: {
      ...Object.fromEntries(outcomes.map((outcome) => [outcome[0].toUpperCase() + outcome.slice(1), (/** @type {any} */ entry) => entry.outcome === outcome])),
      'With warnings': (entry) => entry.warnings?.length > 0,
    },
    render: card,
  });
}

/** @param {any} suite @param {(kind: string) => boolean} wanted @returns {any[]} */
const ofKind = (suite, wanted) => suite.entries.filter((/** @type {any} */ entry) => wanted(entry.kind));

/** The least steady first. @param {any[]} rates */
function passRates(rates = []) {
  return rates.length > 0 && el('div', 'card rows', rates.sort((a, b) => a.passed / a.runs - b.passed / b.runs).map((rate) => el('div', 'row',
    badge(rate.passed === rate.runs ? 'pass' : 'fail', `${Math.floor((100 * rate.passed) / rate.runs)}%`),
    el('span', '', label(rate)), el('span', 'muted', `${rate.passed} of ${plural(rate.runs, 'run')}`))));
}

addSection('Pass rates', (suite) => passRates(suite.passRates), 6);
addSection('Journeys', (suite) => list(ofKind(suite, (kind) => kind === 'journey'), 'journeys', 'card rows'), 10);
addSection('Pages', (suite) => list(ofKind(suite, (kind) => kind === 'page'), 'pages', 'grid'), 10);
addSection('Other checks', (suite) => list(ofKind(suite, (kind) => !['journey', 'page'].includes(kind)), 'checks', 'card rows'), 10);
