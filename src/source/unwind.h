/* source/unwind.h: the JavaScript that an exception leaps over. V8 counts a block when it is
 * entered, so its counts take the statements after a failed call for run. */
#pragma once
#include <glib.h>
#include <stdbool.h>

typedef struct {
    int start, end;
} WtSpan;

/* Appends to skipped each WtSpan of code that is passed over when the expression at offset throws,
 * in a function that ends at end. Returns whether that function catches it. */
bool wt_unwind(const char *code, int offset, int end, GArray *skipped);
