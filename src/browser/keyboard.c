#include "browser/keyboard.h"

#include "browser/internal.h"

#define ALT 1
#define CONTROL 2
#define META 4
#define SHIFT 8
#define CHORD_LIMIT 5

#ifdef __APPLE__
#define SHORTCUT "Meta"
#else
#define SHORTCUT "Control"
#endif

typedef struct {
    char key[16], code[16];
    int number; /* Windows' virtual key code, which is the page's keyCode */
    int modifier;
    char text[8];
    bool shifted;
} Key;

static const Key named_keys[] = {
    { "Shift", "ShiftLeft", 16, .modifier = SHIFT },
    { "Control", "ControlLeft", 17, .modifier = CONTROL },
    { "Alt", "AltLeft", 18, .modifier = ALT },
    { "Meta", "MetaLeft", 91, .modifier = META },
    { "Enter", "Enter", 13, .text = "\r" },
    { " ", "Space", 32, .text = " " },
    { "Backspace", "Backspace", .number = 8 },
    { "Tab", "Tab", .number = 9 },
    { "CapsLock", "CapsLock", .number = 20 },
    { "Escape", "Escape", .number = 27 },
    { "PageUp", "PageUp", .number = 33 },
    { "PageDown", "PageDown", .number = 34 },
    { "End", "End", .number = 35 },
    { "Home", "Home", .number = 36 },
    { "ArrowLeft", "ArrowLeft", .number = 37 },
    { "ArrowUp", "ArrowUp", .number = 38 },
    { "ArrowRight", "ArrowRight", .number = 39 },
    { "ArrowDown", "ArrowDown", .number = 40 },
    { "Insert", "Insert", .number = 45 },
    { "Delete", "Delete", .number = 46 },
    { "ContextMenu", "ContextMenu", .number = 93 },
};

static const char *const other_names[][2] = {
    { "Ctrl", "Control" },      { "Cmd", "Meta" },       { "Command", "Meta" },
    { "Option", "Alt" },        { "Esc", "Escape" },     { "Return", "Enter" },
    { "NumpadEnter", "Enter" }, { "Del", "Delete" },     { "ControlOrMeta", SHORTCUT },
    { "Up", "ArrowUp" },        { "Down", "ArrowDown" }, { "Left", "ArrowLeft" },
    { "Right", "ArrowRight" },  { "\n", "Enter" },       { "\t", "Tab" },
};

static const struct {
    const char *letters, *code; /* plain, then shifted */
    int number;
} punctuation[] = {
    { ";:", "Semicolon", 186 },    { "=+", "Equal", 187 },       { ",<", "Comma", 188 },
    { "-_", "Minus", 189 },        { ".>", "Period", 190 },      { "/?", "Slash", 191 },
    { "`~", "Backquote", 192 },    { "[{", "BracketLeft", 219 }, { "\\|", "Backslash", 220 },
    { "]}", "BracketRight", 221 }, { "'\"", "Quote", 222 },
};

static const char shifted_digits[] = ")!@#$%^&*(";

/* A Mac binds these in its menus, which a synthetic key does not reach. */
static const char *const editing_commands[][2] = {
    { "KeyA", "selectAll" }, { "KeyC", "copy" }, { "KeyX", "cut" },
    { "KeyV", "paste" },     { "KeyZ", "undo" },
};

static Key key_of_character(const char *character, bool shift)
{
    Key key = { 0 };
    char letter = (char)(character[1] ? 0 : character[0]);
    const char *digit = letter ? strchr(shifted_digits, letter) : NULL;
    char twin = 0; /* what the key gives with Shift */
    if (g_ascii_isalpha(letter)) {
        key.number = (guchar)(twin = g_ascii_toupper(letter));
        g_snprintf(key.code, sizeof key.code, "Key%c", twin);
    } else if ((letter >= '0' && letter <= '9') || digit) {
        key.number = digit ? '0' + (int)(digit - shifted_digits) : letter;
        twin = shifted_digits[key.number - '0'];
        g_snprintf(key.code, sizeof key.code, "Digit%c", key.number);
    }
    for (size_t i = 0; letter && i < G_N_ELEMENTS(punctuation); i++) {
        if (strchr(punctuation[i].letters, letter)) {
            key.number = punctuation[i].number;
            twin = punctuation[i].letters[1];
            g_strlcpy(key.code, punctuation[i].code, sizeof key.code);
        }
    }
    key.shifted = twin && letter == twin;
    g_strlcpy(key.key, shift && twin ? (char[]){ twin, 0 } : character, sizeof key.key);
    g_strlcpy(key.text, key.key, sizeof key.text);
    return key;
}

static bool find_key(const char *name, bool shift, Key *key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(other_names); i++)
        if (g_ascii_strcasecmp(name, other_names[i][0]) == 0)
            name = other_names[i][1];
    for (size_t i = 0; i < G_N_ELEMENTS(named_keys); i++) {
        *key = named_keys[i];
        if (g_ascii_strcasecmp(name, key->key) == 0 || g_ascii_strcasecmp(name, key->code) == 0)
            return true;
    }
    int number;
    if (g_ascii_toupper(*name) == 'F' && wt_text_to_int(name + 1, 1, 24, &number)) {
        *key = (Key){ .number = 111 + number };
        g_snprintf(key->key, sizeof key->key, "F%d", number);
        g_strlcpy(key->code, key->key, sizeof key->code);
        return true;
    }
    g_autofree char *character = g_strdup(name);
    if (g_regex_match_simple("^(Key[A-Z]|Digit\\d)$", name, 0, 0))
        g_snprintf(character, 2, "%c", g_ascii_tolower(name[strlen(name) - 1]));
    for (size_t i = 0; i < G_N_ELEMENTS(punctuation); i++)
        if (g_str_equal(name, punctuation[i].code))
            g_strlcpy(character, punctuation[i].letters, 2);
    if (g_utf8_strlen(character, -1) != 1)
        return false;
    *key = key_of_character(character, shift);
    return true;
}

static bool fail_key(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(named_keys) + 1] = { NULL };
    for (size_t i = 0; i < G_N_ELEMENTS(named_keys); i++)
        names[i] = named_keys[i].modifier ? named_keys[i].key : named_keys[i].code;
    g_autofree char *hint = wt_text_suggest(name, names);
    return wt_fail(error, WT_ERROR_USAGE, "unknown key \"%s\"%s", name,
                   *hint ? hint : " (for text, use type:)");
}

/* Returns how many keys, or 0. */
static int parse_chord(const char *chord, bool shift, Key keys[CHORD_LIMIT], GError **error)
{
    for (int count = 0; count < CHORD_LIMIT; count++) {
        /* A name has at least one character, which may be "+". */
        size_t length = *chord ? 1 + strcspn(chord + 1, "+") : 0;
        g_autofree char *name = g_strndup(chord, length);
        if (!find_key(length > 1 ? g_strstrip(name) : name, shift, &keys[count]))
            return fail_key(name, error);
        shift |= keys[count].modifier == SHIFT;
        if (!chord[length])
            return count + 1;
        chord += length + 1;
    }
    return wt_fail(error, WT_ERROR_USAGE, "a chord has at most %d keys", CHORD_LIMIT);
}

bool wt_keyboard_check(const char *chord, GError **error)
{
    Key keys[CHORD_LIMIT];
    return parse_chord(chord, false, keys, error) > 0;
}

static int send_key(WtPage *page, const Key *key, bool down, int modifiers)
{
    modifiers |= page->context->held_modifiers;
    const char *text = down && !(modifiers & ~SHIFT) ? key->text : "";
    cJSON *commands = cJSON_CreateArray();
    for (size_t i = 0; down && modifiers == META && i < G_N_ELEMENTS(editing_commands); i++)
        if (g_str_equal(key->code, editing_commands[i][0]))
            wt_json_push(commands, "%s", editing_commands[i][1]);
    return wt_session_start(page->session, "Input.dispatchKeyEvent",
                            "{type:%s,key:%s,code:%s,windowsVirtualKeyCode:%d,modifiers:%d,text:%s,"
                            "unmodifiedText:%s,location:%d,commands:%J}",
                            down ? (*text ? "keyDown" : "rawKeyDown") : "keyUp", key->key,
                            key->code, key->number, modifiers, text, text, key->modifier != 0,
                            commands);
}

static bool press(WtPage *page, const Key *keys, int count, int modifiers,
                  const WtDeadline *deadline, GError **error)
{
    int calls[2 * CHORD_LIMIT] = { 0 };
    for (int i = 0; i < count; i++)
        calls[i] = send_key(page, &keys[i], true, modifiers |= keys[i].modifier);
    for (int i = count - 1; i >= 0; i--)
        calls[2 * count - 1 - i] = send_key(page, &keys[i], false, modifiers &= ~keys[i].modifier);
    for (int i = 0; i < 2 * count; i++)
        if (!wt_context_confirm(page->context, calls[i], deadline, error))
            return false;
    return true;
}

bool wt_keyboard_press(WtPage *page, const char *chord, const WtDeadline *deadline, GError **error)
{
    Key keys[CHORD_LIMIT];
    int count = parse_chord(chord, page->context->held_modifiers & SHIFT, keys, error);
    return count && press(page, keys, count, 0, deadline, error);
}

bool wt_keyboard_hold(WtPage *page, const char *chord, bool down, const WtDeadline *deadline,
                      GError **error)
{
    int *held = &page->context->held_modifiers;
    Key keys[CHORD_LIMIT];
    int count = parse_chord(chord, *held & SHIFT, keys, error);
    for (int i = 0; i < count; i++) {
        const Key *key = &keys[down ? i : count - 1 - i];
        *held = down ? *held | key->modifier : *held & ~key->modifier;
        if (!wt_context_confirm(page->context, send_key(page, key, down, 0), deadline, error))
            return false;
    }
    return count > 0;
}

bool wt_keyboard_type(WtPage *page, const char *text, const WtDeadline *deadline, GError **error)
{
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        g_autofree char *character = g_utf8_substring(at, 0, 1);
        Key key;
        find_key(character, false, &key);
        if (!(key.number ? press(page, &key, 1, key.shifted ? SHIFT : 0, deadline, error)
                         : wt_keyboard_insert(page, character, deadline, error)))
            return false;
    }
    return true;
}

bool wt_keyboard_insert(WtPage *page, const char *text, const WtDeadline *deadline, GError **error)
{
    return wt_context_confirm(
        page->context, wt_session_start(page->session, "Input.insertText", "{text:%s}", text),
        deadline, error);
}
