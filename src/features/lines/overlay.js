// The build error that a dev server's overlay shows. Overlays for runtime errors are passed over.
/* exported readOverlay, closeViteOverlay */

/** @param {ParentNode | null | undefined} root @param {string[]} selectors */
function overlayText(root, ...selectors) {
  return selectors.map((selector) => /** @type {HTMLElement | null | undefined} */ (root?.querySelector(selector))?.innerText ?? '').join('\n').trim();
}

function closeViteOverlay() {
  document.querySelector('vite-error-overlay')?.remove();
}

function readOverlay() {
  const vite = document.querySelector('vite-error-overlay')?.shadowRoot;
  if (vite) return overlayText(vite, '.message-body', '.file') || overlayText(vite, '.window, div') || 'Vite shows an error';

  for (const { shadowRoot } of document.querySelectorAll('nextjs-portal')) {
    if (/Build Error|Failed to compile/.test(overlayText(shadowRoot, '#nextjs__container_errors_label', '#nextjs__container_build_error_label'))) {
      return overlayText(shadowRoot, '#nextjs__container_errors_desc', '[data-nextjs-codeframe], [data-nextjs-terminal]');
    }
  }

  const frame = /** @type {HTMLIFrameElement | null} */ (document.querySelector('iframe#webpack-dev-server-client-overlay'));
  return overlayText(frame?.contentDocument, 'body').match(/^ERROR in (?!Uncaught runtime)[^]*/m)?.[0] ?? null;
}
