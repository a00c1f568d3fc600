/* base/assets.h: the text files that make embeds. Any thread. */
#pragma once

typedef struct {
    const char *path; /* "templates/…", "instructions/…", or a script's path below src/ */
    const char *text;
} WtAsset;

/* Sorted by path; the last row is empty. */
extern const WtAsset wt_assets[];

/* Static. A path that was not embedded is a bug, and aborts. */
const char *wt_asset_get(const char *path);
