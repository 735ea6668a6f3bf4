"""Work that runs beside a screen."""

import ctypes
import threading


def interrupt(thread: threading.Thread) -> None:
    """Ctrl-C for it. Only the main thread gets signals."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(KeyboardInterrupt))
