"""A small window from which a file can be dragged, as from a file manager: file-source.py PATH X Y."""

import ctypes
import sys
from pathlib import Path

POPUP, FIRST_BUTTON, COPY = 1, 1 << 8, 1 << 1
Pointer = ctypes.c_void_p

# Chromium's window needs this library too, so the test needs no other package.
gtk = ctypes.CDLL("libgtk-3.so.0")
gtk.gtk_window_new.restype = Pointer


@ctypes.CFUNCTYPE(None, Pointer, Pointer, Pointer)
def give_file(_window: int, _drag: int, data: int) -> None:
    uri = Path(sys.argv[1]).as_uri().encode()
    gtk.gtk_selection_data_set_uris(Pointer(data), (ctypes.c_char_p * 2)(uri, None))


gtk.gtk_init(None, None)
window = Pointer(gtk.gtk_window_new(POPUP))
gtk.gtk_window_move(window, int(sys.argv[2]) - 30, int(sys.argv[3]) - 30)
gtk.gtk_window_resize(window, 60, 60)
gtk.gtk_drag_source_set(window, FIRST_BUTTON, None, 0, COPY)
gtk.gtk_drag_source_add_uri_targets(window)
gtk.g_signal_connect_data(window, b"drag-data-get", give_file, None, None, 0)
gtk.gtk_widget_show_now(window)
print("shown", flush=True)
gtk.gtk_main()
