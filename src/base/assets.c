#include "base/assets.h"

#include <glib.h>

const char *wt_asset_get(const char *path)
{
    for (const WtAsset *asset = wt_assets; asset->path; asset++)
        if (g_str_equal(asset->path, path))
            return asset->text;
    g_error("no embedded file %s", path);
}
