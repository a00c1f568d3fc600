// V8 forgets its counts each time they are taken. The takes are therefore kept and numbered, so that
// runs which overlap each get all that ran since they began.
'use strict';
const { describe, scripts, sourcesOf } = require('./scripts.cjs');
const { ROOT, call } = require('./shared.cjs');

const TAKES_KEPT = 500;
// Each exception holds the process for a moment, so only so many are followed between two takes.
const THROW_LIMIT = 100;

/**
 * @typedef {{id: string, line: number, column: number}} Frame
 * @typedef {{frames: Frame[], rejection: boolean, uncaught: boolean}} Throw
 * @typedef {{id: string, functions: import('inspector').Profiler.FunctionCoverage[]}} Counts
 * @typedef {{number: number, scripts: Counts[], throws: Throw[], lacksThrows: boolean}} Take
 */

/** @type {Take[]} */
const takes = [];
/** @type {Take[]} those from before the first request */
const startUp = [];
/** @type {Throw[]} */
let throws = [];
let number = 0;
let hasServed = false;
let lacksThrows = false;

/** @param {boolean} on */
function followThrows(on) {
  // A pause would stop a debugger that a person has attached.
  const follows = on && !require('inspector').url();
  lacksThrows ||= !follows;
  call('Debugger.setPauseOnExceptions', { state: follows ? 'all' : 'none' });
}

/** @param {Throw} thrown */
function addThrow(thrown) {
  if (throws.push(thrown) === THROW_LIMIT) followThrows(false);
}

function take() {
  /** @type {Take} */
  const taken = { number: ++number, scripts: [], throws, lacksThrows };
  throws = [];
  lacksThrows = false;
  followThrows(true);
  for (const { scriptId: id, functions } of call('Profiler.takePreciseCoverage').result) {
    const script = scripts.get(id);
    if (!script) continue;
    const { outline } = script;
    script.firstTake ??= number;
    taken.scripts.push({ id, functions });
    for (const entry of functions) {
      const key = `${entry.ranges[0].startOffset} ${entry.ranges[0].endOffset} ${entry.functionName}`;
      if (!outline.get(key)?.ranges[0].count) outline.set(key, entry);
    }
  }
  if (taken.scripts.length === 0) return;
  if (takes.push(taken) > TAKES_KEPT) takes.shift();
  if (!hasServed && startUp.length < TAKES_KEPT) startUp.push(taken);
}

/** Runs that follow no changed lines take nothing, and still need the places of exceptions. */
function resumeThrows() {
  if (throws.length >= THROW_LIMIT) take();
}

/** The first request ends the start-up. A process that serves none, such as a worker, has none. */
function noteRequest() {
  if (hasServed) return;
  if (scripts.size > 0) take();
  hasServed = true;
}

/**
 * What ran after take number `since`, and at start-up.
 * @param {{since?: number, files?: string[], known?: string[]}} request `files` narrows it to the
 *   scripts made from them, and `known` are the scripts whose text the asker has.
 */
function report({ since = 0, files, known = [] }) {
  const wanted = files && new Set(files.map((file) => ROOT + file));
  const fresh = takes.filter((taken) => taken.number > since);
  // Whether a wanted line ran after a call depends on the code that the call's exception went through.
  const throwers = new Set(fresh.flatMap((taken) => taken.throws).flatMap(({ frames }) => frames.map(({ id }) => id)));
  const chosen = [...scripts.values()].filter((script) => sourcesOf(script).some((file) => !wanted || wanted.has(file) || throwers.has(script.id)));
  const ids = new Set(chosen.map((script) => script.id));
  /** @type {(taken: Take) => Take} */
  const narrow = (taken) => ({ ...taken, scripts: taken.scripts.filter((counts) => ids.has(counts.id)) });
  const sent = new Set(known);
  return {
    number,
    scripts: chosen.map((script) => ({ id: script.id, firstTake: script.firstTake, outline: [...script.outline.values()], ...(!sent.has(script.id) && describe(script)) })),
    startUp: hasServed ? startUp.map(narrow) : [],
    takes: fresh.map(narrow),
  };
}

module.exports = { take, addThrow, followThrows, resumeThrows, noteRequest, report, latestNumber: () => number };
