// Every Node process and thread of the app loads this through NODE_OPTIONS. Whatever goes wrong in
// the probe, the app must run as it would without it.
'use strict';

try {
  require('./serve.cjs').start();
} catch {}
