/* source/gaps.h: points for the source lines that compilers leave out of their maps. */
#pragma once
#include "source/served.h"

/* Adds points for text that runs on from a mapped place (JSX text, template literals) and for
 * Svelte's static markup, moves those that Vue hoists to their elements, and marks repeats. */
void wt_served_fill_gaps(WtServed *served);
