#include "base/glob.h"

#include <glib.h>

#define MAX_NESTING 32

/* The matcher never backtracks. It keeps the set of offsets in the text that the glob so far can
 * reach, and each token maps that set to the next one. */
typedef struct {
    const char *text;
    size_t size;
    bool *reached; /* size + 1 flags */
} Match;

static void advance(Match *match, const char *glob, const char *end, bool starts_segment,
                    int depth);

static size_t character_size(const char *at, const char *end)
{
    size_t size = 1;
    while (at + size < end && (at[size] & 0xc0) == 0x80)
        size++;
    return size;
}

static gunichar take_character(const char **at, const char *end)
{
    if (**at == '\\' && *at + 1 < end)
        ++*at;
    size_t size = character_size(*at, end);
    gunichar letter = g_utf8_get_char_validated(*at, (gssize)size);
    *at += size;
    return letter;
}

/* The class lies between its brackets. */
static bool class_has(const char *class, const char *end, gunichar letter)
{
    bool negated = *class == '!' || *class == '^';
    for (const char *at = class + negated; at < end;) {
        gunichar low = take_character(&at, end);
        gunichar high = low;
        if (at + 1 < end && *at == '-') {
            at++;
            high = take_character(&at, end);
        }
        if (letter >= low && letter <= high)
            return !negated;
    }
    return negated;
}

/* The first stop, or the first close, that lies outside nested pairs; else NULL. */
static const char *find_outside_pairs(const char *at, const char *end, const char *pair, char stop)
{
    for (int depth = 0; at < end; at++) {
        if (*at == '\\' && at + 1 < end)
            at++;
        else if (!depth && (*at == stop || *at == pair[1]))
            return at;
        else
            depth += (*at == pair[0]) - (*at == pair[1]);
    }
    return NULL;
}

/* Takes the literal, or with `wild` one character: any, or one of the class in the literal. */
static void advance_one(Match *match, const char *literal, size_t size, bool wild)
{
    const char *end = match->text + match->size;
    for (size_t i = match->size + 1; i-- > 0;) {
        const char *at = match->text + i;
        if (!match->reached[i])
            continue;
        match->reached[i] = false;
        if (size <= match->size - i && memcmp(at, literal, size) == 0)
            match->reached[i + size] = true;
        if (!wild || at == end || *at == '/')
            continue;
        size_t taken = character_size(at, end);
        if (*literal == '?' || class_has(literal + 1, literal + size - 1,
                                         g_utf8_get_char_validated(at, (gssize)taken)))
            match->reached[i + taken] = true;
    }
}

static void advance_star(Match *match, bool crosses_folders)
{
    for (size_t i = 0; i < match->size; i++)
        match->reached[i + 1] |= match->reached[i] && (crosses_folders || match->text[i] != '/');
}

static void advance_folders(Match *match)
{
    bool started = false;
    for (size_t i = 0; i < match->size; i++) {
        started |= match->reached[i];
        match->reached[i + 1] |= started && match->text[i] == '/';
    }
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING
static void advance_choices(Match *match, const char *choice, const char *close,
                            bool starts_segment, int depth)
{
    size_t count = match->size + 1;
    g_autofree bool *before = g_memdup2(match->reached, count);
    g_autofree bool *after = g_malloc(count);
    memset(match->reached, 0, count);
    while (choice <= close) {
        const char *end = find_outside_pairs(choice, close + 1, "{}", ',');
        Match branch = { match->text, match->size, memcpy(after, before, count) };
        advance(&branch, choice, end, starts_segment, depth + 1);
        for (size_t i = 0; i < count; i++)
            match->reached[i] |= after[i];
        choice = end + 1;
    }
}

/* Applies the token at glob, and returns what follows it. */
// NOLINTNEXTLINE(misc-no-recursion)
static const char *advance_token(Match *match, const char *glob, const char *end,
                                 bool starts_segment, int depth)
{
    if (*glob == '*') {
        const char *rest = glob + strspn(glob, "*");
        bool folders = rest - glob > 1 && starts_segment && rest < end && *rest == '/';
        if (folders)
            advance_folders(match);
        else
            advance_star(match, rest - glob > 1);
        return rest + folders;
    }
    const char *close = *glob == '{' ? find_outside_pairs(glob + 1, end, "{}", '}') : NULL;
    if (close && depth < MAX_NESTING && find_outside_pairs(glob + 1, close, "{}", ',')) {
        advance_choices(match, glob + 1, close, starts_segment, depth);
        return close + 1;
    }
    close = *glob == '[' ? find_outside_pairs(glob + 1, end, "[]", ']') : NULL;
    if (close && close > glob + 1) {
        advance_one(match, glob, (size_t)(close + 1 - glob), true);
        return close + 1;
    }
    bool escaped = *glob == '\\' && glob + 1 < end;
    advance_one(match, glob + escaped, 1, *glob == '?');
    return glob + escaped + 1;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void advance(Match *match, const char *glob, const char *end, bool starts_segment, int depth)
{
    while (glob < end && memchr(match->reached, true, match->size + 1)) {
        glob = advance_token(match, glob, end, starts_segment, depth);
        starts_segment = glob[-1] == '/';
    }
}

bool wt_glob_match(const char *glob, const char *text)
{
    size_t size = strlen(text);
    g_autofree bool *reached = g_new0(bool, size + 1);
    reached[0] = true;
    advance(&(Match){ text, size, reached }, glob, glob + strlen(glob), true, 0);
    return reached[size];
}
