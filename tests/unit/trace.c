/* The texts follow what each language prints. tests/apps/ has real servers for Node and Python. */
#include "source/trace.h"

typedef struct {
    const char *name;
    const char *text;
    const char *expected; /* for each exception: "how|message|file:line function" */
} Row;

static const Row logs[] = {
    { "node, a route with brackets",
      "⨯ TypeError: x is null\n    at async Object.add (app/(shop)/[id]/a.ts:6:26)\n> 6 | new "
      "Error: y\n"
      " POST /cart 500 in 9ms",
      "response|TypeError: x is null|app/(shop)/[id]/a.ts:6 add" },
    { "node, a crash",
      "file:///a/b.js:2\n  x.y;\n    ^\n\nTypeError: no y\n    at file:///a/b.js:2:5\n\nNode.js "
      "v20.1.0",
      "uncaught|TypeError: no y|file:///a/b.js:2 " },
    { "node, logged behind a prefix",
      "[api] could not mail Error: refused\n[api]     at send (/my app/mail.js:3:1) {\n"
      "[api]   [cause]: Error: inner",
      "logged|Error: refused|/my app/mail.js:3 send" },
    { "node, the browser's error", "[browser] Uncaught Error: no\n    at a (app/a.js:1:1)", "" },
    { "python, chained",
      "Traceback (most recent call last):\n  File \"/lib/db.py\", line 9, in run\n    "
      "x\nlib.Error: a\n\n"
      "The above exception was the direct cause of the following exception:\n\n"
      "Traceback (most recent call last):\n  File \"/a/urls.py\", line 1, in route\n"
      "  File \"/a/views.py\", line 4, in add\n    raise KeyError: x\ndb.utils.DoesNotExist: no "
      "row",
      "logged|DoesNotExist: no row|/a/views.py:4 add" },
    { "python, a task",
      "Task exception was never retrieved\nfuture: <Task finished exception=KeyError('a')>\n"
      "Traceback (most recent call last):\n  File \"/a/m.py\", line 2, in go\nKeyError: 'a'",
      "uncaught|KeyError: 'a'|/a/m.py:2 go" },
    { "python, a worker process",
      "Process SpawnProcess-2:\nTraceback (most recent call last):\n"
      "  File \"/a/m.py\", line 1, in <module>\nImportError: no",
      "uncaught|ImportError: no|/a/m.py:1 " },
    { "python, a thread",
      "Exception in thread django-main-thread:\nTraceback (most recent call last):\n"
      "  File \"/a/m.py\", line 1, in <module>\nImportError: no",
      "uncaught|ImportError: no|/a/m.py:1 " },
    { "node, a syntax error",
      "file:///a/b.js:14\n  const const x;\n        ^^^^^\n\nSyntaxError: Unexpected token\n"
      "    at compile (node:internal/modules/esm/utils:1:1)\n\nNode.js v20.1.0",
      "uncaught|SyntaxError: Unexpected token|file:///a/b.js:14 " },
    { "tsx, a syntax error",
      "Error [TransformError]: Transform failed with 1 error:\n/a/b.ts:9:17: ERROR: Unexpected "
      "x\n\nNode.js v20.1.0",
      "uncaught|Error [TransformError]: Transform failed with 1 error: Unexpected x|/a/b.ts:9 " },
    { "nuxt", "ℹ Error: x is null\n ⁃ at total (server/a.ts:9:24)\n ❯  9 ┃  throw Error (x)",
      "logged|Error: x is null|server/a.ts:9 total" },
    { "rails",
      "Completed 500 Internal Server Error in 3ms\n\nNoMethodError (undefined method `strip' for "
      "nil):\n"
      "  \napp/controllers/tickets_controller.rb:5:in `create'",
      "logged|NoMethodError (undefined method `strip' for "
      "nil)|app/controllers/tickets_controller.rb:5 create" },
    { "ruby",
      "lib/a.rb:5:in 'Desk#add': divided by 0 (ZeroDivisionError)\n\tfrom b.rb:2:in '<main>'",
      "logged|ZeroDivisionError: divided by 0|lib/a.rb:5 add" },
    { "php",
      "[Thu Jan  1 10:00:00 2026] PHP Fatal error:  Uncaught Error: Call to undefined function f() "
      "in "
      "/var/www/cart.php:7\nStack trace:\n#0 /var/www/index.php(3): add()",
      "uncaught|Error: Call to undefined function f()|/var/www/cart.php:7 " },
    { "go",
      "2026/01/01 10:00:00 http: panic serving 127.0.0.1:5000: runtime error: index out of range\n"
      "goroutine 7 [running]:\nmain.add({0x1, 0x2})\n\t/src/main.go:14 +0x1d",
      "uncaught|panic: runtime error: index out of range|/src/main.go:14 " },
    { "java, with a cause",
      "java.lang.RuntimeException: wrapped\n\tat org.web.Servlet.run(Servlet.java:80)\n"
      "Caused by: java.lang.NullPointerException: name\n\tat com.shop.Cart.add(Cart.java:12)",
      "logged|java.lang.NullPointerException: name|com/shop/Cart.java:12 add" },
    { "a compiler's warning", "8:00 PM [plugin] src/a.svelte:22:35 Actions are deprecated", "" },
};

static const Row replies[] = {
    { "flask",
      "<!doctype html><title>KeyError</title><h1>KeyError</h1><!--\n\nTraceback (most recent call "
      "last):\n"
      "  File \"/a/app.py\", line 8, in <module>\n  File \"/a/app.py\", line 9, in add\n"
      "KeyError: &#39;name&#39;\n\n-->",
      "response|KeyError: 'name'|/a/app.py:9 add" },
    { "rails",
      "<html><head><title>Action Controller: Exception "
      "caught</title><style>a{}</style></head><h1>\n"
      "  NoMethodError\n    in TicketsController#create\n</h1><div class=\"message\">undefined "
      "method "
      "`strip&#39; for nil</div><pre>  raise ArgumentError\n</pre><code><a href=\"#\">\n"
      "  app/controllers/tickets_controller.rb:5:in `create&#39;\n</a><br></code>",
      "response|NoMethodError: undefined method `strip' for "
      "nil|app/controllers/tickets_controller.rb:5 create" },
    { "php",
      "<br />\n<b>Fatal error</b>:  Uncaught Exception: no cart in /var/www/cart.php:7\nStack "
      "trace:\n"
      "#0 {main}\n  thrown in <b>/var/www/cart.php</b> on line <b>7</b><br />",
      "response|Exception: no cart|/var/www/cart.php:7 " },
    { "json",
      "{\"error\":\"Internal Server Error\",\"trace\":\"java.lang.IllegalStateException: "
      "shut\\n\\tat "
      "a.Cart.add(Cart.java:3)\"}",
      "response|java.lang.IllegalStateException: shut|a/Cart.java:3 add" },
    { "rails, a template",
      "<h1>NoMethodError in Pages#t</h1><p>\n Showing <i>/a/t.html.erb</i> where line <b>#2</b> "
      "raised:\n</p><pre><code>no name</code></pre><a>app/views/t.html.erb:2</a><br>",
      "response|NoMethodError: no name|app/views/t.html.erb:2 " },
    { "no stack", "<h1>Internal Server Error</h1><p>Sorry</p>", "" },
};

static void add_description(GString *text, const cJSON *exception)
{
    const cJSON *frame = wt_json_first(wt_json_get(exception, "frames"));
    if (frame)
        g_string_append_printf(text, "%s|%s|%s:%d %s", wt_json_text(exception, "how"),
                               wt_json_text(exception, "message"), wt_json_text(frame, "file"),
                               wt_json_int(frame, "line"), wt_json_text(frame, "function"));
}

static void test_log(const void *data)
{
    const Row *row = data;
    g_autoptr(cJSON) all = wt_trace_read_log(row->text);
    g_autoptr(GString) text = g_string_new(NULL);
    WT_JSON_EACH(exception, all)
        add_description(text, exception);
    g_assert_cmpstr(text->str, ==, row->expected);
}

static void test_reply(const void *data)
{
    const Row *row = data;
    g_autoptr(cJSON) exception = wt_trace_read_reply(row->text);
    g_autoptr(GString) text = g_string_new(NULL);
    add_description(text, exception);
    g_assert_cmpstr(text->str, ==, row->expected);
}

static void add_rows(const char *group, const Row *rows, size_t count, GTestDataFunc test)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_strconcat(group, rows[i].name, NULL);
        g_test_add_data_func(path, &rows[i], test);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    add_rows("/trace/log/", logs, G_N_ELEMENTS(logs), test_log);
    add_rows("/trace/reply/", replies, G_N_ELEMENTS(replies), test_reply);
    return g_test_run();
}
