#include "media/difference.h"

#define NOISE 3 /* levels of 255 by which gradients and shadows round differently */
#define CELL 16
#define REACH 2 /* cells this far apart are one region, as are the words of a line */
#define TINT_PIXELS 4

/* A pixel that changed by much less than the contrast around it is "soft": the same edge, drawn
 * another way. That moves ink between neighbours, so a cell's differences cancel out. Thin text in
 * another colour has only soft pixels too, but they all go one way, past any neighbour's colour. */
typedef struct {
    int hard, soft;
    int beyond; /* soft pixels whose colour none of the other picture's neighbours bracket */
    int net[WT_IMAGE_CHANNELS], gross[WT_IMAGE_CHANNELS];
    guint8 left, top, right, bottom; /* of the pixels that differ; right and bottom are past them */
} Cell;

typedef struct {
    int columns, rows;
    Cell *cells;
} Grid;

typedef struct {
    int low, high;
} Span;

static Span span_around(const WtImage *image, int x, int y, int channel)
{
    Span span = { 255, 0 };
    for (int row = MAX(y - 1, 0); row <= MIN(y + 1, image->height - 1); row++) {
        for (int column = MAX(x - 1, 0); column <= MIN(x + 1, image->width - 1); column++) {
            int level = wt_image_at(image, column, row)[channel];
            span = (Span){ MIN(span.low, level), MAX(span.high, level) };
        }
    }
    return span;
}

static bool outside(int level, Span span)
{
    return level < span.low - NOISE || level > span.high + NOISE;
}

static void judge_pixel(const WtImage *before, const WtImage *after, int x, int y, Cell *cell)
{
    const guint8 *old = wt_image_at(before, x, y);
    const guint8 *new = wt_image_at(after, x, y);
    int channel = 0;
    for (int other = 1; other < WT_IMAGE_CHANNELS; other++)
        if (abs(new[other] - old[other]) > abs(new[channel] - old[channel]))
            channel = other;
    int change = abs(new[channel] - old[channel]);
    if (change <= NOISE)
        return;

    Span was = span_around(before, x, y, channel);
    Span is = span_around(after, x, y, channel);
    int contrast = MAX(was.high, is.high) - MIN(was.low, is.low);
    bool first = !cell->hard && !cell->soft;
    if (change * 3 > contrast * 2) {
        cell->hard++;
    } else {
        cell->soft++;
        cell->beyond += outside(old[channel], is) || outside(new[channel], was);
    }
    for (int each = 0; each < WT_IMAGE_CHANNELS; each++) {
        cell->net[each] += new[each] - old[each];
        cell->gross[each] += abs(new[each] - old[each]);
    }
    cell->left = first ? x % CELL : MIN(cell->left, x % CELL);
    cell->top = first ? y % CELL : cell->top;
    cell->right = MAX(cell->right, x % CELL + 1);
    cell->bottom = y % CELL + 1;
}

static bool changed(const Cell *cell)
{
    int net = 0;
    int gross = 0;
    for (int channel = 0; channel < WT_IMAGE_CHANNELS; channel++) {
        net += abs(cell->net[channel]);
        gross += cell->gross[channel];
    }
    return cell->hard > 0 || (cell->beyond >= TINT_PIXELS && net * 10 > gross * 9);
}

static WtRect unite(WtRect one, WtRect other)
{
    int left = MIN(one.x, other.x);
    int top = MIN(one.y, other.y);
    return (WtRect){ left, top, MAX(one.x + one.width, other.x + other.width) - left,
                     MAX(one.y + one.height, other.y + other.height) - top };
}

static void take_cell(Grid *grid, int at, WtRegion *region, GArray *waiting)
{
    Cell *cell = &grid->cells[at];
    WtRect box = { at % grid->columns * CELL + cell->left, at / grid->columns * CELL + cell->top,
                   cell->right - cell->left, cell->bottom - cell->top };
    region->box = region->pixels ? unite(region->box, box) : box;
    region->pixels += cell->hard + cell->soft;
    *cell = (Cell){ 0 };
    g_array_append_val(waiting, at);
}

/* Empties the cells that it takes. */
static WtRegion take_region(Grid *grid, int start)
{
    WtRegion region = { 0 };
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(int));
    take_cell(grid, start, &region, waiting);
    for (guint next = 0; next < waiting->len; next++) {
        int column = g_array_index(waiting, int, next) % grid->columns;
        int row = g_array_index(waiting, int, next) / grid->columns;
        for (int y = MAX(row - 1, 0); y <= MIN(row + 1, grid->rows - 1); y++)
            for (int x = MAX(column - REACH, 0); x <= MIN(column + REACH, grid->columns - 1); x++)
                if (changed(&grid->cells[y * grid->columns + x]))
                    take_cell(grid, y * grid->columns + x, &region, waiting);
    }
    return region;
}

static void add_margin(GArray *regions, WtRect box)
{
    if (box.width > 0 && box.height > 0)
        g_array_append_vals(regions, &(WtRegion){ box, box.width * box.height }, 1);
}

static int most_changed_first(const void *left, const void *right)
{
    return ((const WtRegion *)right)->pixels - ((const WtRegion *)left)->pixels;
}

GArray *wt_image_compare(const WtImage *before, const WtImage *after)
{
    int width = MIN(before->width, after->width);
    int height = MIN(before->height, after->height);
    Grid grid = { (width + CELL - 1) / CELL, (height + CELL - 1) / CELL, NULL };
    g_autofree Cell *cells = grid.cells = g_new0(Cell, (gsize)grid.columns * grid.rows);
    for (int y = 0; y < height; y++) {
        if (memcmp(wt_image_at(before, 0, y), wt_image_at(after, 0, y),
                   (gsize)width * WT_IMAGE_CHANNELS) == 0)
            continue;
        for (int x = 0; x < width; x++)
            judge_pixel(before, after, x, y, &cells[y / CELL * grid.columns + x / CELL]);
    }

    GArray *regions = g_array_new(FALSE, FALSE, sizeof(WtRegion));
    for (int at = 0; at < grid.columns * grid.rows; at++) {
        if (changed(&cells[at])) {
            WtRegion region = take_region(&grid, at);
            g_array_append_val(regions, region);
        }
    }
    const WtImage *wider = before->width > after->width ? before : after;
    const WtImage *taller = before->height > after->height ? before : after;
    add_margin(regions, (WtRect){ width, 0, wider->width - width, height });
    add_margin(regions, (WtRect){ 0, height, taller->width, taller->height - height });
    g_array_sort(regions, most_changed_first);
    return regions;
}
