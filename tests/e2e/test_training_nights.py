"""A seeded simulation of a nightly training job whose memory follows its data, as a dump and as a snapshot."""
import collections
import os
import random

import pytest

from snapshots import Recording
from training import MIB, Job, leaking, replacing, together

NIGHTS, STEPS, RANKS, KIB = 100, 40, 2, 1024
SEED = int(os.environ.get("NIGHTS_SEED", 1))


def healthy(rng, known_leak=1, batch=1):
    """Batches of random length, a prefetch queue, a cache for the longest batch, late state, and an accepted leak."""
    queue, held, longest = collections.deque([0, 0]), {}, [0]
    first_update = rng.randint(1, 6)

    def hold(job, size, function):
        block = job.malloc(size, function)
        job.free(held.get(function))
        held[function] = block

    def work(job):
        tokens = rng.randint(512, 2048)
        queue.append(job.malloc(tokens * 8 * KIB, "prefetch"))
        job.free(job.malloc(int(tokens * batch) * 2 * MIB, "attend"))
        job.free(queue.popleft())
        hold(job, tokens * 64 * KIB, "logits")
        if tokens > longest[0]:
            longest[0] = tokens
            hold(job, tokens * KIB, "rotary_cache")
        if job.step == first_update:
            job.malloc(2000 * MIB, "adam_state")
        if job.step % 10 == 0:
            hold(job, rng.randint(20, 30) * MIB, "evaluate")
        if rng.random() < 0.8:
            job.malloc(rng.randint(500, 1500) * KIB * known_leak, "hard_examples")
    return work


PLANTED = {
    "remember": lambda rng: together(healthy(rng), leaking(64 * KIB)),
    "checkpoint": lambda rng: together(healthy(rng), leaking(MIB, "checkpoint", when=lambda at: at % 8 == 0)),
    "cat_history": lambda rng: together(healthy(rng), replacing(lambda step: step * 64 * KIB)),
    "hard_examples": lambda rng: healthy(rng, known_leak=2),
    "attend": lambda rng: healthy(rng, batch=1.5),
}


def write_night(memgate, tool, night, works):
    for rank, work in enumerate(works):
        start_us = 1_790_000_000_000_000 + night * 86_400_000_000
        content = (Job(rank).train(STEPS, work).exited() if tool == "memscope"
                   else Recording(rank, start_us).train(STEPS, work).dumped())
        memgate.write(f"logs/rank{rank}", content)
    return "logs", "--format", "json", "--max-increase", f"{tool}.peak_used_bytes=10%"


@pytest.mark.parametrize("tool", ["memscope", "torch"])
def test_a_hundred_noisy_nights(memgate, tool):
    rng, false_alarms, missed = random.Random(SEED), [], []
    memgate.check(*write_night(memgate, tool, 0, [healthy(rng) for _ in range(RANKS)]), "--accept", out="0")
    for night in range(1, NIGHTS + 1):
        baseline = "--baseline", f"{night - 1}/results.json"
        if night % 5 == 0:
            place, planted = list(PLANTED.items())[night // 5 % len(PLANTED)]
            outcome = memgate.check(*write_night(memgate, tool, night, [healthy(rng), planted(rng)]), *baseline)
            missed += [(night, place)] * (outcome.status != 1 or f"in {place}" not in outcome.stdout)
        works = [healthy(rng) for _ in range(RANKS)]
        outcome = memgate.check(*write_night(memgate, tool, night, works), *baseline, out=str(night))
        false_alarms += [outcome.stdout] * (outcome.status != 0 or "Grew" in outcome.stdout)
    assert missed == [] and len(false_alarms) <= 2, "\n".join(false_alarms)
