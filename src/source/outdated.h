/* source/outdated.h: whether a server is proved to give an older copy of a changed file.
 *
 * A copy that differs from the file is no proof, since servers and bundlers rewrite what they send.
 * Such a copy only makes its lines unobserved; see `stale` in source/coverage.h. */
#pragma once
#include "source/changes.h"
#include "source/served.h"

/* changes may be NULL. */
bool wt_origin_is_older(const WtOrigin *origin, WtChanges *changes);

/* The same for any of a script's or sheet's files, or whether the server has replaced all of it.
 * served may be NULL. */
bool wt_served_has_older(const WtServed *served, WtChanges *changes);
