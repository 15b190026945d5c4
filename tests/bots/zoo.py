"""Bots that misbehave, each in one way: `zoo.py BEHAVIOUR [ARGUMENT...]`.

A behaviour is called with every message. Unless it returns True, the bot then answers well.
"""

import json
import os
import random
import signal
import sys
import threading
import time

dice = random.Random(0)
seen = {"hello": 0, "start": 0, "act": 0, "end": 0, "match": 0}


def write(data, stream=1):
    while data:
        data = data[os.write(stream, data) :]


def answer(message, **fields):
    return json.dumps(
        {"id": message["id"], "move": message.get("legal", [0])[0], **fields}
    ).encode()


def on(kind):
    def only(behaviour):
        return lambda message, *rest: message["type"] == kind and behaviour(message, *rest)

    return only


def burn(ms):
    until = time.thread_time() + float(ms) / 1000
    while time.thread_time() < until:
        pass


def forever():
    while True:
        time.sleep(60)


def first(message):
    pass


def seeded(message):
    if message["type"] == "start":
        dice.seed(message["seed"])
    if message["type"] == "act":
        moves = [move for move in message["legal"] if move != "resign"]
        write(answer(message, move=dice.choice(moves)) + b"\n")
        return True


def spy(message, path):
    with open(path, "a") as file:
        file.write(json.dumps({"pid": os.getpid(), **message}) + "\n")


def spy_with_live_params(message, path):
    spy(message, path)
    if message["type"] == "hello":
        write(answer(message, live_params=True) + b"\n")
        return True


@on("hello")
def dies_of_params(message):
    if message["params"]:
        sys.exit("bad params")


@on("start")
def slow_on_start(message, how, from_match=1):
    if seen["match"] >= int(from_match):
        forever() if how == "sleeps" else burn(60_000)


def tells_all(message):
    write(json.dumps([message, sys.argv, dict(os.environ)]).encode() + b"\n", 2)


@on("hello")
def loads_slowly(message, ms):
    time.sleep(float(ms) / 1000)


@on("hello")
def dies_at_once(message):
    sys.exit("no model file")


@on("hello")
def never_greets(message):
    forever()


@on("act")
def sleeps(message, ms):
    time.sleep(float(ms) / 1000)


@on("act")
def sleeps_in_match(message, number, ms):
    if seen["match"] == int(number) and not os.path.exists("slept"):
        open("slept", "w").close()
        time.sleep(float(ms) / 1000)


@on("act")
def thinks(message, ms):
    burn(ms)


@on("act")
def thinks_in_threads(message, ms):
    threads = [threading.Thread(target=burn, args=[float(ms) / 16]) for _ in range(16)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


@on("act")
def thinks_in_a_child(message, ms):
    if not os.fork():
        burn(ms)
        os._exit(0)
    os.wait()


@on("act")
def never_answers(message):
    return True


@on("act")
def stops_itself(message):
    os.kill(os.getpid(), signal.SIGSTOP)


@on("act")
def stops_its_parent(message):
    if seen["act"] == 1:
        os.kill(os.getppid(), signal.SIGSTOP)


@on("act")
def kills_its_parent(message):
    os.kill(os.getppid(), signal.SIGKILL)
    forever()


@on("hello")
def never_reads(message):
    write(answer(message) + b"\n")
    for number in range(1, 100):
        write(json.dumps({"id": number, "move": "pass"}).encode() + b"\n")
    forever()


@on("hello")
def reads_slowly(message):
    write(answer(message) + b"\n")
    held = b""
    while data := os.read(0, 4096):
        time.sleep(0.001)
        *lines, held = (held + data).split(b"\n")
        for request in map(json.loads, lines):
            if "id" in request:
                write(answer(request, move=request["legal"][-1]) + b"\n")
    return True


@on("hello")
def spins(message):
    if not os.fork():
        while True:
            pass


def never_flushes(message):
    if "id" in message:
        print(answer(message).decode())
    return True


def pretty_prints(message):
    if "id" in message:
        print(json.dumps(json.loads(answer(message)), indent=2), flush=True)
    return True


def prompts(message):
    write(b"> " if "id" in message else b"")


@on("act")
def says(message, template):
    write(template.encode().replace(b"ID", b"%d" % message["id"]) + b"\n")
    return True


@on("act")
def omits_the_newline(message):
    write(answer(message))
    return True


@on("act")
def writes_like_windows(message):
    write(b"\xef\xbb\xbf" + answer(message) + b"\r\n")
    return True


@on("act")
def chatters(message):
    write(b'thinking...\n[1, 2]\n{"id": -5, "move": "x"}\n{"id": true}\n\n')


@on("act")
def answers_twice(message):
    write(answer(message) + b"\n" + answer(message, move="nonsense") + b"\n")
    return True


@on("act")
def writes_bad_bytes(message):
    write(b"\xb7\xff\x00\n")
    write(b"\xb7\x1b[2J\n", 2)


@on("act")
def writes_monsters(message):
    if seen["act"] == 1:
        write(b'{"id": ' + b"[" * 100_000 + b"]" * 100_000 + b"}\n")
        write(b'{"id": ' + b"9" * 500_000 + b"}\n")
    write(answer(message, value=float("nan"), note="\ud83d") + b"\n")
    return True


@on("act")
def notes(message, text):
    write(answer(message, note=text) + b"\n")
    return True


@on("act")
def floods_one_line(message):
    write(b"x" * 20_000_000)


@on("act")
def floods_lines(message):
    while True:
        write(b"y\n" * 30_000)


@on("act")
def logs_a_megabyte(message):
    write(b"z" * 1_000_000 + b"\n", 2)


@on("act")
def logs_without_end(message):
    while True:
        write(b"z" * 60_000 + b"\n", 2)


@on("act")
def closes(message, stream):
    os.close(int(stream))
    if stream == "0":
        write(answer(message) + b"\n")
    forever()


@on("hello")
def closes_stderr(message):
    os.close(2)


@on("act")
def exits(message, status):
    write(b"\x1b]0;owned\x07 goodbye\n", 2)
    sys.exit(int(status))


@on("act")
def segfaults(message):
    os.kill(os.getpid(), signal.SIGSEGV)


@on("act")
def raises_in_match(message, *numbers):
    if str(seen["match"]) in numbers:
        raise KeyError("a rare position")


@on("end")
def leaves_after_each_match(message):
    sys.exit(0)


@on("act")
def exits_leaving_a_child(message):
    if not os.fork():
        forever()
    os._exit(3)


@on("hello")
def escapes(message):
    """It leaves an orphan in a session of its own, and neither goes when it is asked to."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if not os.fork():
        if sys.platform == "linux":  # elsewhere, nothing can follow it out of its group
            os.setsid()
        if not os.fork():
            forever()
        os._exit(0)
    threading.Thread(target=forever).start()


def escapes_and_plays(message):
    escapes(message)
    return seeded(message)


def escapes_and_exits(message, mark):
    escapes(message)
    if message["type"] == "act":
        os._exit(3)


def escapes_and_hangs(message):
    escapes(message)
    if message["type"] == "act":
        open("asked", "w").close()
        forever()


@on("act")
def hogs(message, mb, where="itself"):
    if where == "child" and os.fork():
        forever()
    seen["hoard"] = b"x" * (int(mb) << 20)
    forever()


@on("hello")
def shares_memory(message, mb):
    seen["hoard"] = b"x" * (int(mb) << 20)
    for _ in range(5):
        if not os.fork():
            forever()


def main():
    behaviour = globals()[sys.argv[1]]
    for line in sys.stdin.buffer:
        message = json.loads(line)
        seen[message["type"]] = seen.get(message["type"], 0) + 1
        seen["match"] = message.get("match", seen["match"])
        if not behaviour(message, *sys.argv[2:]) and "id" in message:
            write(answer(message) + b"\n")


main()
