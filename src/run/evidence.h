/* run/evidence.h: a run's pictures, video and files. */
#pragma once
#include "run/run.h"

typedef enum {
    WT_PICTURE_JPEG,
    WT_PICTURE_PNG,
    WT_PICTURE_FULL_PNG
} WtPictureKind;

/* Saves the current tab as stem plus its extension, and sets holder's key to that path. */
bool wt_evidence_picture(WtRun *run, WtPictureKind kind, const char *stem, cJSON *holder,
                         const char *key, GError **error);

/* The same, where a picture that cannot be taken is a warning. */
void wt_evidence_try_picture(WtRun *run, WtPictureKind kind, const char *stem, cJSON *holder,
                             const char *key);

/* Fills result.initial or result.final. */
void wt_evidence_snapshot(WtRun *run, const char *name);

/* Starts the video, if the run keeps one, or moves it to the current tab. */
void wt_recording_follow(WtRun *run);

/* Sets holder's key to the time in the video, if there is one. */
void wt_recording_stamp(WtRun *run, cJSON *holder, const char *key);

/* The video ends here; wt_recording_finish completes its file, once the run has its verdict. */
void wt_recording_stop(WtRun *run);
void wt_recording_finish(WtRun *run);

/* Before sealing: names the files that the page's HTML will be written to. */
void wt_evidence_name_html(WtRun *run);

/* After sealing: writes that HTML, the result and its two logs. */
bool wt_evidence_write(const WtRun *run, const WtResult *result, GError **error);
