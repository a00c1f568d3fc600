// Every Node process of the app loads this through NODE_OPTIONS. Whatever goes wrong in the probe,
// the app must run as it would without it.
'use strict';

try {
  if (require('worker_threads').isMainThread) require('./serve.cjs').start();
} catch {}
