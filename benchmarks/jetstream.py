"""Replay invented Jetstream events, 1 post in 100 matching, from loopback into a workspace."""

import argparse
import json
import logging
import multiprocessing
import resource
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path

from websockets.sync.server import ServerConnection, serve

import renown
from benchmarks.common import show

SETTINGS = """model = "fast"
[[brands]]
name = "Lumo"
[[sources]]
kind = "jetstream"
url = "ws://127.0.0.1:{port}"
"""


def event(number: int, start_us: int) -> str:
    """Return a distinct frame, a microsecond after the one before. One in 20 is a deletion."""
    commit = {
        "rev": f"3r{number:011}",
        "collection": "app.bsky.feed.post",
        "rkey": f"3k{number:011}",
    }
    if number % 20 == 7:
        commit["operation"] = "delete"
    else:
        subject = "the bus" if number % 100 else "Lumo"
        commit |= {
            "operation": "create",
            "cid": f"bafyrei{number:052}",
            "record": {
                "$type": "app.bsky.feed.post",
                "createdAt": "2026-01-05T09:00:00.000Z",
                "langs": ["en"],
                "text": f"Day {number}: took {subject} to the café again, and honestly it was "
                "slower than walking, though the people were kind about it",
            },
        }
    head = {"did": f"did:plc:{number:024}", "time_us": start_us + number, "kind": "commit"}
    return json.dumps(head | {"commit": commit})


def replay(events: int, start_us: int, pipe: Connection) -> None:
    """Send the port down the pipe, then serve the events as fast as they are taken."""

    def handle(socket: ServerConnection) -> None:
        for number in range(1, events + 1):
            socket.send(event(number, start_us))
        list(socket)

    with serve(handle, "127.0.0.1", 0, compression=None, ping_interval=None) as server:
        pipe.send(server.socket.getsockname()[1])
        server.serve_forever()


def measure(workspace: renown.Workspace, events: int, start_us: int) -> list[dict[str, object]]:
    """Collect, and follow the committed coverage. Rates run from the first commit."""
    stop, rows = threading.Event(), []
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(workspace.collect, stop=stop)

        def reach(target: int) -> tuple[int, float]:
            while not running.done():
                end = workspace.coverage()["end"].dt.epoch("us").max()
                if end and end - start_us >= target:
                    return end - start_us, time.perf_counter()
                time.sleep(0.1)
            raise SystemExit(f"The collector ended early: {running.result()}")

        try:
            first, began = reach(1)
            for name, target in [("a quarter", events // 4), ("the end", events - 1)]:
                done, now = reach(target)
                rows.append(
                    {
                        "At": name,
                        "Events": f"{done:,}",
                        "Events a second": f"{(done - first) / (now - began):,.0f}",
                        "Peak memory, MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
                        // 1024,
                    }
                )
        finally:
            stop.set()
    return rows


def main() -> None:
    """Print events a second and memory, at a quarter of the way and at the end."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=2_000_000)
    events = parser.parse_args().events
    logging.getLogger("renown").setLevel(logging.ERROR)
    start_us = int((time.time() - 590) * 1e6)
    processes = multiprocessing.get_context("spawn")
    ours, theirs = processes.Pipe()
    server = processes.Process(target=replay, args=(events, start_us, theirs), daemon=True)
    server.start()
    try:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "renown.toml").write_text(SETTINGS.format(port=ours.recv()), "utf-8")
            workspace = renown.Workspace(folder)
            rows = measure(workspace, events, start_us)
            show(f"Jetstream replay: {workspace.posts().height:,} posts kept", rows)
    finally:
        server.terminate()


if __name__ == "__main__":
    main()
