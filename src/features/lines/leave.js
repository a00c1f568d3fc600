// A navigation discards the document's coverage, so the tool reads it while this holds the page.
addEventListener('beforeunload', function beforeCoverageIsLost() {
  debugger; // eslint-disable-line no-debugger
});
