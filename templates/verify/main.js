// The page of `verify`: what failed, what was not reached, and a picture of each change that was.
import { changedLines } from '../shared/changes.js';
import { data, el, fileUrl, link, plural, siblingUrl } from '../shared/dom.js';
import { addSection, renderSections } from '../shared/sections.js';
import { badge, command, findings, note, runFacts, showPage } from '../shared/widgets.js';

/** @param {any} change */
const nameOf = (change) => [el('code', '', change.place), change.function && note(`in ${change.function}`)];

/** A picture of the window, with a frame around `box`, whose sides are shares of it. @param {any} shown @param {string} caption */
function markedPicture({ screenshot, box }, caption) {
  if (!screenshot) return null;
  const mark = box && el('span', 'mark');
  for (const side of mark ? ['left', 'top', 'width', 'height'] : []) mark.style.setProperty(side, `${Number(box[side]) * 100}%`);
  return el('div', 'marked', el('img', { src: fileUrl(screenshot), alt: caption }), mark);
}

/** @param {any} finding @param {'fail' | 'warn'} tone */
function faultCard(finding, tone) {
  const fault = /** @type {any[]} */ (data.faults ?? []).find(({ message }) => message === finding.message);
  const report = fault?.report ?? data.entries[finding.entries?.[0]]?.report;
  return el('div', 'change',
    findings([finding], tone, () => report && el('a', { href: siblingUrl(report) }, 'Its report')),
    fault && [command(fault.rerun), markedPicture(fault, 'The page after the last step')]);
}

/** @param {any} change */
function reachedCard(change) {
  return el('div', 'card change padded',
    el('div', 'row', nameOf(change), !change.url && note('by a known check')),
    change.text && el('p', '', note('Shows '), el('q', '', change.text)),
    change.stopped && el('p', 'muted', `${change.stopped} was not sent.`),
    change.rerun && command(change.rerun),
    markedPicture(change, `The page on which ${change.place} ran`));
}

/** @param {any[]} list @param {(item: any) => import('../shared/dom.js').Child} render */
const each = (list, render) => list?.length > 0 && list.map((item) => el('div', '', render(item)));

const problems = [...data.failureCauses, ...data.problems];
addSection('Why it failed', () => each(problems, (problem) => faultCard(problem, 'fail')), 0);
addSection('Not proven', ({ unproven, advice = [] }) => unproven.length > 0 && [
  el('div', 'card change padded', each(unproven, (change) => el('div', 'row', nameOf(change), el('span', '', change.reason)))),
  advice.length > 0 && el('ul', '', /** @type {string[]} */ (advice).map((text) => el('li', '', text))),
], 1);
addSection('Reached', ({ reached }) => each(reached, reachedCard), 2);
addSection('Warnings', ({ warnings, warningCauses }) => each([...warnings, ...warningCauses], (warning) => faultCard(warning, 'warn')), 3);
addSection('Known checks', ({ entries }) => each(entries, (entry) => el('div', 'row',
  badge(entry.ok ? 'pass' : 'fail', entry.outcome), entry.report ? el('a', { href: siblingUrl(entry.report) }, entry.name) : entry.name, note(...entry.reasons ?? []))), 4);
addSection('Changed lines', changedLines, 5);
addSection('Run it again', ({ rerun }) => rerun && command(rerun), 90);

const { pages, controls, writes } = data.search;
showPage({
  title: 'Verify',
  ok: data.ok,
  verdict: data.verdict,
  summary: [
    data.interrupted && 'Interrupted',
    problems.length ? plural(problems.length, 'problem') : `${data.reached.length} of ${plural(data.reached.length + data.unproven.length, 'change')} reached`,
    `tried ${plural(pages, 'page')} and ${plural(controls, 'control')}`,
    writes ? 'with writes' : data.entries.length ? 'with no writes but those of the known checks' : 'with no writes',
  ].filter(Boolean).join(' · '),
  facts: [data.baseUrl && link(data.baseUrl), ...runFacts(data)],
}, ...renderSections(data));
