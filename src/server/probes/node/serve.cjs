// Starts the probe's parts, and answers web-tester on a Unix socket. src/server/probe.h describes
// the requests.
'use strict';
const channels = require('diagnostics_channel');
const fs = require('fs');
const net = require('net');
const path = require('path');
const { isMainThread } = require('worker_threads');
const counts = require('./counts.cjs');
const exceptions = require('./exceptions.cjs');
const { add, findLatestEdit, isFixed, scripts } = require('./scripts.cjs');
const { FOLDER, PROCESS, call, guarded, session } = require('./shared.cjs');

const FRAME_LIMIT = 24;
const LIBRARIES = ['node_modules', '^node:', 'turbopack.*runtime', '/probes/node/'];
const HOT_RELOADER = /node_modules\/(vite\/|vite-node\/|rolldown-vite\/|next\/dist\/server\/dev\/hot-reloader|webpack-dev-middleware\/)/;

const RESTARTS = !isMainThread || Boolean(process.env.WATCH_REPORT_DEPENDENCIES) || /nodemon|node-dev|\bwatch\b/.test(process.env.npm_lifecycle_script ?? '');

// Whether this process replaces modules in place.
let hot = false;
// A thread counts only once it serves HTTP, as Nuxt's does. Another may block for good between its
// tasks, and its errors are its owner's to handle.
let isServer = false;

/** @param {{ask: string} & Parameters<typeof counts.report>[0]} request */
function answer(request) {
  if (request.ask === 'state') {
    counts.resumeThrows();
    const { user, system } = process.cpuUsage();
    const listens = process.getActiveResourcesInfo?.().includes('TCPServerWrap');
    const outdatedAt = findLatestEdit((script) => !hot || isFixed(script));
    return { restarts: RESTARTS, listens, outdatedAt, hot, hotEditAt: hot ? findLatestEdit(() => true) : 0, cpuMs: (user + system) / 1000 };
  }
  counts.take();
  return request.ask === 'begin' ? { number: counts.latestNumber() } : { hot, ...counts.report(request) };
}

/** @param {net.Socket} socket */
function converse(socket) {
  let text = '';
  socket.unref().setEncoding('utf8').on('error', () => {}).on('data', (part) => {
    text += part;
    if (!text.endsWith('\n')) return;
    try {
      socket.end(JSON.stringify(answer(JSON.parse(text))));
    } catch {
      socket.destroy();
    }
  });
}

function listen() {
  // Without `exclusive`, a cluster's worker would have its primary listen.
  net.createServer(converse).on('error', () => {}).listen({ path: path.join(FOLDER, `${PROCESS}.sock`), exclusive: true }).unref();
}

/** Leaves the last counts for the runs that are under way. */
function leaveCounts() {
  if (scripts.size === 0) return;
  const file = path.join(FOLDER, PROCESS);
  fs.writeFileSync(`${file}.draft`, JSON.stringify(answer({ ask: 'counts' })), { mode: 0o600 });
  fs.renameSync(`${file}.draft`, `${file}.ended`);
  fs.rmSync(`${file}.sock`, { force: true });
}

function followApp() {
  counts.followThrows(true);
  setImmediate(guarded(listen)).unref();
}

function becomeServer() {
  isServer = true;
  process.on('exit', guarded(leaveCounts));
  exceptions.start();
  if (scripts.size > 0) followApp();
}

/** @param {import('inspector').Debugger.ScriptParsedEventDataType} parsed */
function onScript(parsed) {
  if (HOT_RELOADER.test(parsed.url)) hot = true;
  // A process with none of the app's code, such as npm, is never asked anything.
  if (add(parsed) && scripts.size === 1 && isServer) followApp();
}

/**
 * A session on the process's own thread cannot hold it, so it goes on as soon as this returns.
 * @param {import('inspector').Debugger.PausedEventDataType & {data?: any}} pause
 */
function onPause({ reason, data, callFrames }) {
  if (reason !== 'exception' && reason !== 'promiseRejection') return;
  const frames = callFrames.slice(0, FRAME_LIMIT).map(({ location }) => ({ id: location.scriptId, line: location.lineNumber, column: location.columnNumber ?? 0 }));
  counts.addThrow({ frames, rejection: reason === 'promiseRejection', uncaught: Boolean(data.uncaught) });
  exceptions.noteThrow(callFrames, data);
}

/** @param {any} message */
function onRequest({ request, response }) {
  if (!isServer) becomeServer();
  counts.noteRequest();
  exceptions.noteRequest(request, response);
}

function start() {
  session.connect();
  session.on('Debugger.scriptParsed', guarded(({ params }) => onScript(params)));
  session.on('Debugger.paused', guarded(({ params }) => onPause(params)));
  call('Profiler.enable');
  call('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  call('Debugger.enable', { maxScriptsCacheSize: 10e6 });
  call('Debugger.setBlackboxPatterns', { patterns: LIBRARIES });
  if (isMainThread) becomeServer();
  channels.subscribe('http.server.request.start', guarded(onRequest));
}

module.exports = { start };
