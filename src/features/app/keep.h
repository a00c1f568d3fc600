/* features/app/keep.h: the keeper that holds the dev server.
 *
 * Every request is answered with the server's state, {pid?, ready, stays, startedAt, settings}:
 *   {start: {command, folder, environment[], log, settings}}   unless it has been started
 *   {restart: PID}  if that is still the server's process
 *   {ready: true}   it has answered once
 *   {stay: true}    it is to outlive its commands */
#pragma once
#include "base/error.h"

#define WT_APP_KEEPER_COMMAND "keep-app"

/* Serves until the server or the keeper ends. */
bool wt_app_keep(const char *place, GError **error);
