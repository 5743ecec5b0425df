"""Takes the token, announces the port, and works until standard input closes."""

import gc
import os
import signal
import sys
import threading

from .server import Server


def exit_with_parent() -> None:
    # The raw descriptor, because a blocked sys.stdin would hang the interpreter's exit.
    while os.read(0, 1024):
        pass
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is claimgrid's to handle
    token = sys.stdin.readline().strip()
    if not token:
        sys.exit("no token came on standard input")
    announcement = os.dup(1)
    os.dup2(2, 1)  # whatever the libraries print
    for name, value in {
        "HF_HUB_DISABLE_PROGRESS_BARS": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "DISABLE_SAFETENSORS_CONVERSION": "1",  # or a load may ask the Hub to open a pull request
        "OMP_WAIT_POLICY": "PASSIVE",  # threads that spin make a busy machine several times slower
        "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "64",  # each size of batch adds kernels, of about a megabyte each
        "LRU_CACHE_CAPACITY": "64",  # PyTorch's own cache of those
        "USE_HUB_KERNELS": "0",  # they are remote code
        "TRANSFORMERS_VERBOSITY": "error",
    }.items():
        os.environ.setdefault(name, value)
    if os.environ["USE_HUB_KERNELS"] == "0":
        sys.modules["kernels"] = None  # type: ignore[assignment]  # bitsandbytes would fetch one regardless

    gc.set_threshold(100_000)  # importing the libraries makes a million objects that last
    from .jobs import work  # only now, as it imports the libraries

    # On Windows, a read in progress would have blocked those imports.
    threading.Thread(target=exit_with_parent, daemon=True).start()
    server = Server(token)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.write(announcement, b"%d\n" % server.server_address[1])
    while True:
        work(server.take())


if __name__ == "__main__":
    main()
