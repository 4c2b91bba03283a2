"""Synthetic memory snapshots of a PyTorch job, laid out as torch.cuda.memory._snapshot lays them out."""
import functools
import pickle

from training import GIB, MIB

TORCH = "/venv/lib/python3.12/site-packages/torch"


@functools.lru_cache(maxsize=None)
def frame(name, filename="??", line=0):
    """PyTorch shares equal frames, so the pickle has them in its memo."""
    return {"line": line, "filename": filename, "name": name}


def frames_of(function, layers=1):
    """C++ and Python frames, innermost first. The function `backward` stands for autograd's thread."""
    native = [frame("torch::unwind::unwind()"), frame("c10::cuda::Allocator::malloc(int)", "CUDACachingAllocator.cpp")]
    if function == "backward":
        return [*native, frame("torch::autograd::generated::MulBackward0::apply(std::vector<at::Tensor>&&)"),
                frame("torch::autograd::Engine::thread_main()"), frame("pthread_condattr_setpshared")]
    call = [frame("_PyEval_EvalFrameDefault"), frame("_call_impl", f"{TORCH}/nn/modules/module.py", 1790)]
    return [*native, frame("PyNumber_Multiply"), frame("linear", f"{TORCH}/nn/functional.py", 7),
            frame(function, "/srv/model.py", len(function)), *call * layers, frame("main", "/srv/train.py", 88)]


class Recording:
    """It has the methods of training.Job, so that the same work can be given to both. A block is its address."""

    def __init__(self, device=0, start_us=1_790_000_000_000_000, layers=1, marker="Optimizer.step#AdamW.step"):
        self.device, self.time, self.layers, self.marker = device, start_us, layers, marker
        self.events, self.annotations, self.live = [], [], {}
        self.step = self.used = self.reserved = self.gradients = 0
        self.malloc(GIB, "build")

    def emit(self, action, size, function=None, **more):
        self.time += 10_000
        self.events.append({"action": action, "size": size, "stream": 0, "time_us": self.time, **more,
                            "frames": frames_of(function, self.layers) if function else []})
        return self

    def annotate(self, name, stage):
        self.time += 10_000
        self.annotations.append({"stage": stage, "name": name, "device": self.device, "time_us": self.time})

    def malloc(self, size, function, pool=None):
        address = len(self.events) + 1 << 24
        self.used += size
        if self.used > self.reserved:
            self.emit("segment_alloc", self.used - self.reserved, addr=address)
            self.reserved = self.used
        self.live[address] = size, function
        self.emit("alloc", size, function, addr=address)
        return address

    def free(self, block):
        if block:
            size, _ = self.live.pop(block)
            self.used -= size
            self.emit("free_requested", size, "release", addr=block).emit("free_completed", size, "release", addr=block)

    def train(self, steps, work=lambda job: None, activations=500 * MIB):
        for _ in range(steps):
            self.step += 1
            self.free(self.gradients)
            block = self.malloc(activations, "forward")
            work(self)
            self.gradients = self.malloc(100 * MIB, "backward")
            self.free(block)
            for stage in ("START", "END") if self.marker else ():
                self.annotate(self.marker.format(self.step), stage)
        return self

    def state(self, max_entries=None):
        blocks = [{"address": address, "size": -(-size // 512) * 512, "requested_size": size,
                   "state": "active_allocated", "frames": frames_of(function, self.layers)}
                  for address, (size, function) in self.live.items()]
        spare = {"address": 1, "size": MIB, "requested_size": MIB, "state": "inactive", "frames": []}
        segment = {"device": self.device, "address": 1, "total_size": self.reserved, "segment_pool_id": (0, 0),
                   "is_expandable": False, "frames": [], "blocks": [spare, *blocks]}
        traces = [[] for _ in range(self.device)] + [self.events[-(max_entries or len(self.events)):]]
        return {"segments": [segment], "device_traces": traces, "allocator_settings": {"threshold": 0.0},
                "external_annotations": self.annotations}

    def dumped(self, max_entries=None, protocol=4):
        return pickle.dumps(self.state(max_entries), protocol)
