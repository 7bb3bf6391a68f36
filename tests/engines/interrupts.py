import os
import signal
import threading
from contextlib import contextmanager

import pytest


@contextmanager
def ctrl_c_after(seconds):
    """The block must end in KeyboardInterrupt."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    timer = threading.Timer(seconds, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            yield
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)
