// The page of a suite, a sweep or impact: the verdict and its causes, then the entries.
import { data, el, link, plural } from '../shared/dom.js';
import { addSection, renderSections } from '../shared/sections.js';
import { command, findings, runFacts, showPage } from '../shared/widgets.js';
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

/** @param {any[]} list @param {'fail' | 'warn'} tone */
function causes(list, tone) {
  const hidden = list.length - CAUSES_SHOWN;
  return list.length > 0 && [
    findings(list.slice(0, CAUSES_SHOWN), tone, places),
    hidden > 0 && el('p', 'muted more', `${hidden} more are with their entries.`),
  ];
}

addSection('Why it failed', (suite) => causes([...suite.problems, ...suite.failureCauses], 'fail'), 0);
addSection('Warnings', (suite) => causes([...suite.warnings, ...suite.warningCauses], 'warn'), 1);
addSection('Run it again', (suite) => suite.rerun && command(suite.rerun), 90);

const counts = ['failed', 'flaky', 'quarantined', 'skipped'].map((outcome) => data[outcome] > 0 && `${data[outcome]} ${outcome}`);

showPage({
  title,
  ok: data.ok,
  summary: [
    data.interrupted && 'Interrupted',
    `${data.passed < data.total ? `${data.passed} of ` : ''}${plural(data.total, noun)} passed`,
    ...counts,
  ].filter(Boolean).join(' · '),
  facts: [
    data.baseUrl && link(data.baseUrl),
    data.shard && `shard ${data.shard.index} of ${data.shard.count}`,
    data.merged && `merged from ${plural(data.merged.length, 'run')}`,
    ...runFacts(data),
  ],
}, ...renderSections(data));
