// The page of a suite, a sweep or impact: the verdict and its causes, then the entries.
import { diffLink } from '../shared/changes.js';
import { data, el, link, plural } from '../shared/dom.js';
import { addSection, renderSections } from '../shared/sections.js';
import { acceptCommand, command, findings, runFacts, showPage } from '../shared/widgets.js';
import { entryLink } from './entries.js';

const CAUSES_SHOWN = 50;
const PLACES_SHOWN = 8;

/** @type {Record<string, [string, string]>} */
const NAMES = { suite: ['Journeys', 'journey'], sweep: ['Sweep', 'page'], impact: ['Impact', 'check'] };
const [title, noun] = NAMES[data.kind] ?? [data.kind, 'check'];

/** @param {any} cause */
function places({ entries = [] }) {
  const hidden = entries.length - PLACES_SHOWN;
  return entries.length > 0 && el('div', 'row muted places', `In ${plural(entries.length, noun)}:`,
    /** @type {number[]} */ (entries).slice(0, PLACES_SHOWN).map((position) => entryLink(data.entries[position])),
    hidden > 0 && el('span', '', `and ${hidden} more`));
}

/** @param {any} problem One that a flaky entry had at first. */
function failedAttemptLink({ position, report }) {
  return el('div', 'row muted places', 'Passed only on a retry:', entryLink({ ...data.entries[position], report }));
}

/** @param {any[]} list @param {'fail' | 'warn'} tone */
function causes(list, tone) {
  const hidden = list.length - CAUSES_SHOWN;
  return list.length > 0 && [
    findings(list.slice(0, CAUSES_SHOWN), tone, (cause) => [diffLink(cause), places(cause)]),
    hidden > 0 && el('p', 'muted more', `${hidden} more are with their entries.`),
  ];
}

addSection('Why it failed', (suite) => causes([...suite.problems, ...suite.failureCauses], 'fail'), 0);
addSection('Warnings', (suite) => causes([...suite.warnings, ...suite.warningCauses], 'warn'), 1);
addSection('Flaky', (suite) => findings(/** @type {any[]} */ (suite.entries).flatMap((entry, position) => (entry.outcome === 'flaky' ? entry.failedAttempts ?? [] : [])
  .flatMap((/** @type {any} */ attempt) => attempt.problems.slice(0, 1).map((/** @type {any} */ problem) => ({ ...problem, position, report: attempt.report }))))
  .slice(0, CAUSES_SHOWN), 'warn', failedAttemptLink), 0.5);
addSection('Run it again', (suite) => {
  const commands = [suite, ...(suite.merged ?? [])].map(({ rerun }) => rerun).filter(Boolean);
  return commands.length > 0 && [commands.map(command), acceptCommand(suite)];
}, 5);

// The JSON's `passed` includes the flaky. Here each entry counts once, so that the figures add up.
const counts = Object.entries({ failed: data.failed, flaky: data.flaky, quarantined: data.quarantined, skipped: data.skipped, passed: data.passed - data.flaky })
  .filter(([, count]) => count > 0).map(([outcome, count]) => `${count} ${outcome}`);

showPage({
  title,
  ok: data.ok,
  summary: `${data.interrupted ? 'Interrupted · ' : ''}${plural(data.total, noun)}${counts.length > 0 ? ': ' : ''}${counts.join(' · ')}`,
  facts: [
    data.baseUrl && link(data.baseUrl),
    data.shard && `shard ${data.shard.index} of ${data.shard.count}`,
    data.merged && `merged from ${plural(data.merged.length, 'run')}`,
    ...runFacts(data),
  ],
}, ...renderSections(data));
