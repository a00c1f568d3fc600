/* source/unwind.h: the JavaScript that an exception leaps over. V8 counts a block when it is
 * entered, so its counts take the statements after a failed call for run. */
#pragma once
#include <glib.h>
#include <stdbool.h>

typedef struct {
    int start, end;
} WtSpan;

/* Appends to skipped each WtSpan of code that is passed over when the expression at offset throws,
 * in a function that ends at end. Returns the offset of the `catch` in it that gets the exception,
 * or -1. */
int wt_unwind(const char *code, int offset, int end, GArray *skipped);

/* Where a chain of properties, calls and indexes that goes on at offset ends. V8 counts the "?.b"
 * of `a?.b(c).d` by itself, though the rest is skipped with it. */
int wt_find_chain_end(const char *code, int offset, int end);
