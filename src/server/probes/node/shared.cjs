// What the parts of the Node probe have in common.
'use strict';
const fs = require('fs');
const inspector = require('inspector');
const path = require('path');
const { threadId } = require('worker_threads');

const FOLDER = path.dirname(__dirname);
const ROOT = path.join(fs.readFileSync(path.join(FOLDER, 'root'), 'utf8'), '/');

// A process can have an earlier one's id, so its name has its time of birth too.
const PROCESS = `${process.pid}-${threadId}-${Date.now().toString(36).slice(-5)}`;

// This session is inside the process, and opens no port.
const session = new inspector.Session();

/**
 * Calls the inspector, which answers its own thread at once.
 * @param {string} method
 * @param {object} [params]
 * @returns {any} undefined if it refused
 */
function call(method, params) {
  let answer;
  session.post(method, params, (_error, result) => (answer = result));
  return answer;
}

/**
 * Wraps a function so that nothing it throws reaches the app.
 * @template {any[]} Args
 * @param {(...args: Args) => void} action
 * @returns {(...args: Args) => void}
 */
function guarded(action) {
  return (...args) => {
    try {
      action(...args);
    } catch {}
  };
}

module.exports = { FOLDER, ROOT, PROCESS, session, call, guarded };
