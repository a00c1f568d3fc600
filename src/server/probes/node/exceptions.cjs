// Writes down the exceptions that came to something: a crash, a 500 or a line in the log. Frameworks
// also throw to redirect, and those are left out. The journal is a file, since the process may die.
'use strict';
const fs = require('fs');
const path = require('path');
const { isNativeError } = require('util').types;
const { isOwn, locate, scripts, sourcesOf, toPath } = require('./scripts.cjs');
const { FOLDER, PROCESS, ROOT, call, guarded } = require('./shared.cjs');

const RECENT_KEPT = 20;
const RECENT_MS = 5000;
const FRAME_LIMIT = 10;
const MESSAGE_LIMIT = 1000;
const REQUEST_LIMIT = 50;
// Express logs an error just after its reply.
const LOG_DELAY_MS = 100;
// What came of an exception, from the least to the worst.
const OUTCOMES = ['logged', 'response', 'rejection', 'uncaught'];

/**
 * @typedef {{file: string, line: number, column: number, function: string}} Place
 * @typedef {{id: string, stack: string, message: string, time: number, places: () => Place[], during: string[], template?: Place, how?: string, handled?: boolean, request?: string}} Exception
 */

/** @type {Exception[]} */
const recent = [];
let count = 0;
/** @type {Set<{name: string}>} */
const openRequests = new Set();
let lastFailure = { name: '', time: 0 };

/** @param {string} stack */
function messageOf(stack) {
  return stack.split(/\n\s+at /)[0].slice(0, MESSAGE_LIMIT);
}

/**
 * @param {string} stack
 * @param {() => Place[]} places called only if the exception comes to something
 */
function remember(stack, places) {
  const during = [...openRequests].slice(-REQUEST_LIMIT).map(({ name }) => name);
  /** @type {Exception} */
  const exception = { id: `${PROCESS}-${++count}`, stack, message: messageOf(stack), time: Date.now(), places, during };
  if (recent.unshift(exception) > RECENT_KEPT) recent.pop();
  return exception;
}

/** @param {(exception: Exception) => boolean} test */
function findRecent(test) {
  return recent.find((exception) => Date.now() - exception.time < RECENT_MS && test(exception));
}

/**
 * The app's frames in the text of a stack.
 * @param {string} stack
 * @returns {Place[]}
 */
function readStack(stack) {
  const frames = stack.matchAll(/^(?:\s+at (?:async )?(?:(.*?) \()?)?((?:\/|file:|webpack).*?):(\d+)(?::(\d+))?\)?$/gm);
  return [...frames].flatMap(([, name = '', url, line, column = '1']) => {
    const file = toPath(url, ROOT);
    if (!isOwn(file)) return [];
    const loaded = [...scripts.values()].reverse();
    const script = loaded.find((known) => known.url === url) ?? loaded.find((known) => known.file === file);
    // A tool that runs a source file under its own name also corrects the lines in its stacks.
    const isBundle = script && !sourcesOf(script).includes(file);
    const place = isBundle ? locate(script, Number(line) - 1, Number(column) - 1) : { file: file.slice(ROOT.length), line: Number(line), column: Number(column) };
    return place ? [{ ...place, function: name.replace(/^(Module|Object)\.|<anonymous>| \[as .*/g, '') }] : [];
  });
}

/**
 * The line that EJS or Pug is rendering. They add it to the message later, but a stack that the
 * debugger has read keeps the first message.
 * @param {import('inspector').Debugger.CallFrame} frame
 * @returns {Place | undefined}
 */
function readTemplatePlace({ callFrameId, location }) {
  if (scripts.has(location.scriptId)) return undefined;
  const expression = "typeof __line === 'number' ? [__filename, __line] : typeof pug_debug_line === 'number' ? [pug_debug_filename, pug_debug_line] : []";
  const [file, line] = call('Debugger.evaluateOnCallFrame', { callFrameId, expression, silent: true, returnByValue: true, throwOnSideEffect: true })?.result.value ?? [];
  return typeof file === 'string' && isOwn(file) ? { file: file.slice(ROOT.length), line, column: 0, function: '' } : undefined;
}

/**
 * The debugger stopped at a throw in the app's code.
 * @param {import('inspector').Debugger.CallFrame[]} callFrames
 * @param {{description?: string, value?: unknown, subtype?: string}} thrown
 */
function noteThrow(callFrames, thrown) {
  const stack = thrown.description ?? String(thrown.value);
  // Frameworks throw plain objects to redirect. An error that is thrown again keeps its first place.
  if ((thrown.description && thrown.subtype !== 'error') || findRecent((known) => known.stack === stack && !known.how)) return;
  const frames = callFrames.map(({ functionName, location }) => ({ functionName, location }));
  const exception = remember(stack, () => frames.flatMap(({ functionName, location }) => {
    const script = scripts.get(location.scriptId);
    const place = script && locate(script, location.lineNumber, location.columnNumber ?? 0);
    return place ? [{ ...place, function: functionName.includes('/') ? '' : functionName }] : [];
  }));
  exception.template = readTemplatePlace(callFrames[0]);
}

/** @param {unknown} value what was thrown */
function identify(value) {
  const stack = isNativeError(value) ? String(value.stack) : String(value);
  const message = messageOf(stack);
  const known = findRecent((exception) => exception.message === message);
  if (known) return known;
  const exception = remember(stack, () => readStack(stack));
  if (exception.time - lastFailure.time < LOG_DELAY_MS) exception.during = [lastFailure.name];
  return exception;
}

/**
 * @param {Exception} exception
 * @param {string} how one of OUTCOMES
 * @param {boolean} handled
 */
function record(exception, how, handled) {
  // Tools log errors of their own, which are no fault of the app.
  if (how === 'logged' && exception.places().length === 0) return;
  if (OUTCOMES.indexOf(how) > OUTCOMES.indexOf(exception.how ?? '')) Object.assign(exception, { how, handled });
  if (exception.how === how || exception.template) write(exception);
}

/** @param {Exception} exception */
function write({ id, message, time, how, handled, request, during, template, places }) {
  const frames = [...(template ? [template] : []), ...places()].slice(0, FRAME_LIMIT);
  fs.appendFileSync(path.join(FOLDER, 'exceptions.jsonl'), `${JSON.stringify({ id, message, time, how, handled, request, during, frames })}\n`, { mode: 0o600 });
}

function isCalledByApp() {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 40;
  const { stack = '' } = new Error();
  Error.stackTraceLimit = limit;
  return readStack(stack).length > 0;
}

/**
 * EJS and Pug start a message with the template's path and line.
 * @param {string} text
 * @returns {Place | undefined}
 */
function findTemplate(text) {
  const [, file, line] = /^\w+: (\/[^\n:]+):(\d+)\n/.exec(text) ?? [];
  return file && isOwn(file) ? { file: file.slice(ROOT.length), line: Number(line), column: 0, function: '' } : undefined;
}

/** @param {unknown[]} values the arguments of console.error */
function noteLog(values) {
  for (const value of values) {
    const text = isNativeError(value) ? String(value.stack) : typeof value === 'string' ? value : '';
    const template = findTemplate(text);
    // A template engine puts its place between the error's name and its message.
    const isIn = (/** @type {string} */ message) => message.length > 0 && text.includes(template ? message.replace(/^\w+: /, '') : message);
    const exception = findRecent((known) => isIn(known.message)) ?? (/\n\s+at /.test(text) && identify(text));
    if (!exception) continue;
    exception.template ??= template;
    record(exception, 'logged', isCalledByApp());
  }
}

/**
 * A request that got an error status is the likeliest cause of what was thrown while it was open.
 * @param {string} name such as "POST /cart"
 * @param {number} status
 * @param {number} began when it came in
 */
function noteFailedRequest(name, status, began) {
  lastFailure = { name, time: Date.now() };
  const suspects = recent.filter((known) => known.time >= began && !known.request);
  const cause = status >= 500 && suspects.find((known) => known.places().length > 0);
  if (cause) {
    cause.request = name;
    record(cause, 'response', false);
  }
  for (const exception of suspects.filter((known) => known !== cause)) {
    exception.during = [name];
    if (exception.how) write(exception);
  }
}

/**
 * @param {import('http').IncomingMessage} request
 * @param {import('http').ServerResponse} response
 */
function noteRequest({ method, url, headers }, response) {
  const open = { name: `${method} ${url}` };
  const began = Date.now();
  // A missing picture or script has nothing to do with an exception.
  const isAsset = /^(image|script|style|font)$/.test(String(headers['sec-fetch-dest']));
  openRequests.add(open);
  response.once('close', () => openRequests.delete(open));
  response.once('finish', guarded(() => {
    if (response.statusCode >= (isAsset ? 500 : 400)) noteFailedRequest(open.name, response.statusCode, began);
  }));
}

function start() {
  for (const level of /** @type {const} */ (['error', 'warn'])) {
    const log = console[level];
    console[level] = function (...values) {
      guarded(noteLog)(values);
      return log.apply(this, values);
    };
  }
  // A listener for unhandledRejection would keep alive a process that Node means to end.
  const emit = process.emit;
  const noteEvent = guarded((/** @type {unknown} */ event, /** @type {unknown} */ value) => {
    if (event === 'unhandledRejection') record(identify(value), 'rejection', false);
  });
  process.emit = /** @type {any} */ (function (/** @type {any[]} */ ...args) {
    noteEvent(args[0], args[1]);
    return Reflect.apply(emit, process, args);
  });
  process.on('uncaughtExceptionMonitor', guarded((error, origin) => record(identify(error), origin === 'unhandledRejection' ? 'rejection' : 'uncaught', false)));
}

module.exports = { start, noteThrow, noteRequest };
