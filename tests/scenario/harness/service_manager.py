"""systemd's side of the descriptor store, as sd_notify(3) and sd_listen_fds(3) describe it."""

import fcntl
import os
import socket
from pathlib import Path

FIRST_PASSED = 3
# Ours are kept above those, so that passing one cannot overwrite another.
FIRST_KEPT = 100


class ServiceManager:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.bind(str(path))
        self._socket.setblocking(False)
        self._store: dict[str, int] = {}

    @property
    def store(self) -> dict[str, int]:
        """The descriptors by name, after all that the daemon has said so far."""
        self.receive()
        return self._store

    def receive(self) -> None:
        while True:
            try:
                message, fds, _, _ = socket.recv_fds(self._socket, 4096, 1)
            except BlockingIOError:
                return
            fields = dict(line.split("=", 1) for line in message.decode().splitlines())
            if "FDSTOREREMOVE" in fields:
                self.remove(fields["FDNAME"])
            for fd in fds:
                assert "FDSTORE" in fields
                self.add(fields["FDNAME"], fd)

    def add(self, name: str, fd: int) -> None:
        """Takes over the descriptor."""
        assert name not in self._store, f"a stale {name} was left in the store"
        self._store[name] = fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, FIRST_KEPT)
        os.close(fd)

    def remove(self, name: str) -> None:
        if name in self._store:
            os.close(self._store.pop(name))

    def drop_store(self) -> None:
        """What `systemctl stop` does once the daemon has exited."""
        for name in list(self.store):
            self.remove(name)

    def command(self, argv: list[str]) -> tuple[list[str], list[int]]:
        """The command that passes the store to `argv`, and the descriptors that it must inherit."""
        store = self.store
        moves = " ".join(f"{FIRST_PASSED + i}<&{fd}-" for i, fd in enumerate(store.values()))
        listen = f"LISTEN_PID=$$ LISTEN_FDS={len(store)} LISTEN_FDNAMES={':'.join(store)}" if store else ""
        script = f'NOTIFY_SOCKET={self.path} {listen} exec "$@" {moves}'
        return ["bash", "--norc", "-c", script, "service", *argv], list(store.values())

    def close(self) -> None:
        self.drop_store()
        self._socket.close()
