/* report/document.h: an HTML page that works alone and offline. One thread at a time.
 *
 * A page named NAME is the shell, styles and modules of templates/shared/, plus every .css and .js
 * file of templates/NAME/. Each module there runs once, main.js last, and builds the page from
 * `data` (templates/shared/dom.js). Modules import one another as './x.js' or '../folder/x.js'. */
#pragma once
#include "base/json.h"

typedef struct WtDocument WtDocument;

/* data must outlive the document. title is plain text, such as "PASS /cart". */
WtDocument *wt_document_new(const char *name, const char *title, const cJSON *data);
void wt_document_free(WtDocument *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtDocument, wt_document_free)

/* Text to show where scripts do not run, as in a mail preview or under a CI server's policy. */
void wt_document_set_plain_text(WtDocument *document, const char *text);

/* Embeds the .png, .jpg or .webm file at folder/path, which scripts reach as fileUrl(path). Other
 * paths, and those that leave folder, are ignored. Past 100 MB in all, fileUrl gives the path
 * itself, so embed what matters most first. */
void wt_document_embed(WtDocument *document, const char *folder, const char *path);

/* Embeds a small JPEG of the picture at folder/path, which scripts reach as thumbnailUrl(path).
 * path may be NULL. */
void wt_document_embed_thumbnail(WtDocument *document, const char *folder, const char *path);

/* Atomic. Holds one embedded file in memory at a time. */
bool wt_document_write(WtDocument *document, const char *path, GError **error);
