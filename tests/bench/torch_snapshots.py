"""A whole check of a PyTorch snapshot, against only loading it in Python."""
import sys

import inputs
from snapshots import Recording
from timing import Job, check, measure, verify
from training import GIB, MIB, leaking, together

STEPS, TENSORS = 350, 500


def make(path):
    """About 100 MB, with stacks of 60 frames as real ones have."""
    def layers(job):
        for block in [job.malloc(MIB, f"layer_{number}") for number in range(TENSORS)]:
            job.free(block)

    path.write_bytes(Recording(layers=27).train(STEPS, together(layers, leaking(MIB))).dumped())


def torch():
    """A PyTorch snapshot, all reports"""
    path = inputs.made("snapshot.pickle", make)
    ours = check(path, truth={"torch.steps": STEPS, "torch.growth_bytes_per_step": MIB,
                              "torch.peak_used_bytes": GIB + (500 + TENSORS + STEPS - 1) * MIB})
    # Freeing the objects at exit is no part of loading.
    load = "import os, pickle, sys; kept = pickle.load(open(sys.argv[1], 'rb')); os._exit(0)"
    peer = Job("pickle.load", [sys.executable, "-c", load, path])
    memory = verify(peer)
    missed = ", missed" * (verify(ours) > memory / 4)
    measure(f"{path.stat().st_size / 1e6:.0f} MB, in a quarter of Python's {memory:.0f} MiB{missed}", ours, peer, 3)
