"""A proxy on loopback that makes a server seem far away, and a server that never answers."""

import asyncio
import contextlib
import socket
import threading
from collections.abc import Iterator
from urllib.parse import urlsplit


async def pass_on(source: asyncio.StreamReader, sink: asyncio.StreamWriter, delay: float) -> None:
    loop = asyncio.get_running_loop()
    with contextlib.suppress(OSError):
        while data := await source.read(1 << 20):
            loop.call_later(delay, sink.write, data)
    loop.call_later(delay, sink.close)


@contextlib.contextmanager
def delayed(server: str, round_trip: float) -> Iterator[str]:
    """Gives the proxy's URL. Opening a connection costs a round trip too, as it would in TCP."""
    address = urlsplit(server)

    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await asyncio.sleep(round_trip)
        answers, upstream = await asyncio.open_connection(address.hostname, address.port)
        delay = round_trip / 2
        await asyncio.gather(pass_on(reader, upstream, delay), pass_on(answers, writer, delay))

    async def serve(listener: socket.socket, over: threading.Event) -> None:
        asyncio.get_running_loop().set_exception_handler(lambda *_: None)
        async with await asyncio.start_server(connect, sock=listener, backlog=512):
            await asyncio.to_thread(over.wait)

    over = threading.Event()
    with socket.create_server(("127.0.0.1", 0), backlog=512) as listener:
        thread = threading.Thread(target=lambda: asyncio.run(serve(listener, over)))
        url = f"{address.scheme}://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield url
        finally:
            over.set()
            thread.join()


@contextlib.contextmanager
def silent_server() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0), backlog=4096) as listener:
        yield f"https://127.0.0.1:{listener.getsockname()[1]}"
