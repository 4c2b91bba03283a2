"""Synthetic msMemScope dumps of a training job, with rows in the order in which the collector writes them."""
import csv
import io
import json
import sqlite3

MIB, GIB = 1 << 20, 1 << 30
TITLES = ["ID", "Event", "Event Type", "Name", "Timestamp(ns)", "Process Id", "Thread Id", "Device Id", "Ptr", "Attr",
          "Call Stack(Python)", "Call Stack(C)"]


class Job:
    """A block is the ID of its MALLOC. Without `stacks`, a function is written as the operator around its block."""

    def __init__(self, device=0, pid=4100, stacks=True):
        self.device, self.pid, self.stacks = device, pid, stacks
        self.rows, self.live = [], {}
        self.id = self.allocations = self.step = self.used = self.reserved = 0
        self.emit("SYSTEM", "START_TRACE", attr=f"free:{60 * GIB},total:{64 * GIB}", device="N/A")
        self.malloc(GIB, "build", more=",owner:PTA@weight")

    def row(self, event, kind, name="N/A", attr="", function=None, device=None):
        self.id += 1
        attr = attr and f'"{{{attr}}}"'
        stack = f'"/srv/model.py({len(function)}): {function}\n/srv/train.py(88): main\n"' if function else ""
        device = self.device if device is None else device
        return f"{self.id},{event},{kind},{name},{self.id}000,{self.pid},{self.pid},{device},N/A,{attr},{stack},"

    def emit(self, *fields, **named):
        self.rows.append(self.row(*fields, **named))
        return self

    def figures(self, pool, change):
        if pool != "PTA":
            return f",pinned:true,used:{self.id * GIB}" if pool == "HOST_PINNED" else ""
        self.used += change
        self.reserved = max(self.reserved, self.used)
        return f",total:{self.reserved},used:{self.used}"

    def malloc(self, size, function, pool="PTA", more="", address=None):
        self.allocations += 1
        attr = f"allocation_id:{self.allocations},addr:0x{address or self.allocations << 32:016x},size:{size}"
        device = "cpu" if pool.startswith("HOST") else None
        if not self.stacks:
            self.emit("OP_LAUNCH", "ATEN_START", function)
        row = self.row("MALLOC", pool, "N/A", attr + self.figures(pool, size) + more, self.stacks and function, device)
        block = self.id
        self.live[block] = row, attr, pool, size, device
        if not self.stacks:
            self.emit("OP_LAUNCH", "ATEN_END", function)
        return block

    def free(self, block, is_shadow=False):
        if block:
            row, attr, pool, size, device = self.live.pop(block)
            self.rows.append(row)
            self.emit("FREE", pool, attr=attr + (",shadow:true" if is_shadow else self.figures(pool, -size)),
                      device=device)

    def train(self, steps, work=lambda job: None, activations=500 * MIB):
        for _ in range(steps):
            self.step += 1
            block = self.malloc(activations, "forward", more=",owner:PTA@activation")
            work(self)
            self.free(block)
            self.emit("SYSTEM", "STEP", self.step)
        return self

    def killed(self):
        return "\n".join([",".join(TITLES), *self.rows]) + "\n"

    def exited(self):
        for block in list(self.live):
            self.free(block, is_shadow=True)
        return self.killed()


def leaking(size, function="remember", pool="PTA", when=lambda step: True):
    return lambda job: when(job.step) and job.malloc(size, function, pool)


def replacing(sizes, function="cat_history", pool="PTA"):
    """In each step a block takes the place of the one before. `sizes` gives its size from the step."""
    held = [None]

    def work(job):
        held.append(job.malloc(sizes(job.step), function, pool))
        job.free(held.pop(0))
    return work


def together(*works):
    return lambda job: [work(job) for work in works]


def write_database(path, dump, table="memscope_dump"):
    """With the collector's types of column, and its JSON."""
    def attr(text):
        pairs = dict(pair.split(":") for pair in text.strip("{}").split(",") if ":" in pair)
        return json.dumps(pairs, separators=(",", ":"))

    columns = [f'"{title}" {"INTEGER" if index in (0, 4, 5, 6) else "TEXT"}' for index, title in enumerate(TITLES)]
    db = sqlite3.connect(path)
    with db:
        db.execute(f"CREATE TABLE {table} ({','.join(columns)})")
        db.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(TITLES))})", (
            [*row[:9], attr(row[9]), *(stack and f'"{stack}"' for stack in row[10:])]
            for row in list(csv.reader(io.StringIO(dump)))[1:]))
    db.close()


def against(memgate, before, after, *arguments):
    """Each is a list of dumps. The first night is accepted."""
    for night, dumps in (("before", before), ("after", after)):
        for number, dump in enumerate(dumps):
            memgate.write(f"{night}/rank{number}/memscope_dump_1.csv", dump)
    memgate.check("before", "--accept", "--format", "json", out="first")
    return memgate.check("after", "--baseline", "first/results.json", "--format", "json", *arguments)
