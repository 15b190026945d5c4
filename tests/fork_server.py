"""Workers that are forked from a process which has done their imports, most of a worker's start.

A command that runs in the tests' own process starts `_CLIENT` in a worker's place. That hands its
streams, folder and environment to the server, and stands for the forked worker until it ends.
"""

import functools
import gc
import marshal
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile

from tdarena.process.launch import python_command

#: Variables that only a new Python heeds.
READ_AT_START = ("PYTHON", "LANG", "LC_", "DASK")
_CLIENT = """\
import _signal, _socket, marshal, posix, sys
server = _socket.socket(_socket.AF_UNIX)
server.connect(sys.argv[1])
streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
server.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
server.sendall(marshal.dumps((posix.getcwd(), posix.environ)))
server.shutdown(_socket.SHUT_WR)
posix.closerange(0, 2)
worker = int.from_bytes(server.recv(4))
_signal.signal(_signal.SIGTERM, lambda number, _: posix.kill(worker, number))
posix._exit(server.recv(1)[0])
"""


def worker_command(module):
    """In place of `python_command`."""
    heeded = frozenset(it for it in os.environ.items() if it[0].startswith(READ_AT_START))
    return sys.executable, "-S", "-I", "-c", _CLIENT, _server(module, heeded)[0]


@functools.cache
def _server(module, _variables):
    """Its address, and what must be kept: it ends with its input, and so with the tests."""
    folder = tempfile.TemporaryDirectory(dir="/tmp")  # a socket's path must be short
    address = f"{folder.name}/server"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen(256)
        process = subprocess.Popen(
            python_command(__name__, module, str(listener.fileno())),
            cwd="/",
            env={key: value for key, value in os.environ.items() if key != "TEST_MARK"},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            start_new_session=True,
        )
    return address, folder, process


def main(module, descriptor):
    from importlib import import_module

    from tdarena.games.registry import BUILT_IN, load_game

    work = import_module(module).main
    import_module("tdarena.runner.pools.worker")
    for game in BUILT_IN:
        load_game(game)
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    listener = socket.socket(fileno=int(descriptor))
    while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
        with listener.accept()[0] as client:
            if not os.fork():
                listener.close()
                _run_for(client, work)


def _run_for(client, work):
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        streams = socket.recv_fds(client, 1, 3)[1]
        with client.makefile("rb") as request:
            folder, environment = marshal.loads(request.read())
        if not (worker := os.fork()):
            client.close()
            os.setsid()
            os.chdir(folder)
            os.environb.clear()
            os.environb.update(environment)
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
                os.close(stream)
            work()
        for stream in streams:
            os.close(stream)
        client.sendall(worker.to_bytes(4))
        status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
        client.sendall(bytes([status if status >= 0 else 128 - status]))
    finally:
        os._exit(1)
