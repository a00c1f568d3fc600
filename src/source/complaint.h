/* source/complaint.h: a compiler's message, as a cause and a place. */
#pragma once
#include "source/tree.h"

typedef struct {
    char *summary;    /* one line */
    const char *path; /* the tree's, or NULL */
    int line, column; /* from 1; 0 where it names none */
} WtComplaint;

/* Reads what Vite, Next, webpack and their compilers print. */
void wt_complaint_read(WtComplaint *complaint, WtTree *tree, const char *message);
void wt_complaint_clear(WtComplaint *complaint);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WtComplaint, wt_complaint_clear)
