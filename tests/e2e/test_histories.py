"""Random histories of a CTest project, with random sharding, against a small model of docs/policy.md."""
import copy
import itertools
import os
import random
import shutil

import pytest

from synthetic import Run, ctest

# A leak is the three frames of its fingerprint. Either of two callers gives it a path.
LEAKS = {"parse<load<read": 1000, "grow<append<push": 2000, "connect<dial<open": 3000}
CALLERS = ("serve", "serve", "serve", "fetch")
STEPS = 14
# The rows of the table that these histories reach: the problem, and whether it proves a checker's findings gone.
TABLE = {"crash": ("inconclusive", False), "hang": ("inconclusive", False), "unchecked": ("missing", False),
         "fail": (None, False), "pass": (None, True)}


class Model:
    """What is accepted. A test is known by its command, which a rename keeps."""

    def __init__(self):
        self.fixed, self.intermittent, self.tests = set(), set(), set()
        self.shares, self.highest, self.paths = {}, {}, {}

    def begin(self, runs, ends):
        self.ends = ends
        self.seen = {leak: {} for leak in LEAKS}
        for test, run in runs.items():
            for stack, size in run.leaks.items() if ends[test] in ("pass", "fail") else ():
                leak, caller, _ = stack.rsplit("<", 2)
                self.seen[leak][test] = (size, caller)
        self.problems = {TABLE[end][0] for end in ends.values()} - {None}

    def proves(self, test):
        return test in self.ends and TABLE[self.ends[test]][1]

    def status_of(self, leak):
        today, shares = self.seen[leak], self.shares.get(leak)
        if shares is None:
            return "new" if today else None
        if not today:
            is_proven = not self.problems and all(map(self.proves, shares))
            return "fixed" if is_proven and leak not in self.intermittent else "unchecked"
        paths = self.paths[leak] | {caller for test, (_, caller) in today.items() if test in self.tests}
        if any(test not in self.tests and caller not in paths for test, (_, caller) in today.items()):
            return "new"
        limits = {test: shares.get(test, 0) if test in self.tests else self.highest[leak] for test in today}
        return "grown" if any(today[test][0] > limits[test] for test in today) else "known"

    def has_returned(self, leak, status):
        today, shares = self.seen[leak], self.shares.get(leak)
        if shares is None:
            return (leak, None) in self.fixed
        # The test in which it rose most speaks for it.
        rises = {test: today[test][0] - (shares.get(test, 0) if test in self.tests else self.highest[leak])
                 for test in today}
        return status == "grown" and any(test not in shares and (leak, test) in self.fixed
                                         for test in today if rises[test] == max(rises.values()))

    def accept(self, statuses):
        for leak, today in self.seen.items():
            if today and self.has_returned(leak, statuses.get(leak)):
                self.intermittent.add(leak)
            earlier = self.shares.pop(leak, {})
            kept = {test: size for test, size in earlier.items() if test in self.ends
                    and (not self.proves(test) or (today and leak in self.intermittent))}
            if today or kept:
                self.shares[leak] = {test: max(today.get(test, (0,))[0], kept.get(test, 0)) for test in {*today, *kept}}
                remembers = kept or (earlier and leak in self.intermittent)
                self.highest[leak] = max([*self.shares[leak].values(), self.highest[leak] if remembers else 0])
                self.paths[leak] = {caller for _, caller in today.values()} | (self.paths[leak] if remembers else set())
            elif earlier:
                self.intermittent.discard(leak)
                self.fixed |= {(leak, None)} if all(map(self.proves, earlier)) else set()
        self.fixed = {fix for fix in self.fixed if fix[0] not in self.intermittent}
        self.tests = set(self.ends)

    def hand_on(self, statuses, has_passed):
        is_whole = all(map(self.proves, {*self.tests, *self.ends}))
        for leak, status in statuses.items():
            today, shares = self.seen[leak], self.shares.get(leak)
            if status == "fixed":
                del self.shares[leak]
                self.fixed.add((leak, None))
            elif shares and today:
                added = {test: size for test, (size, _) in today.items() if has_passed and test not in self.tests}
                clean = {test for test in shares if self.proves(test) and test not in today}
                if self.problems or leak in self.intermittent or (clean == set(shares) and not added):
                    clean = set()
                self.fixed |= {(leak, test) for test in clean}
                self.shares[leak] = {test: size for test, size in shares.items() if test not in clean} | added
                self.highest[leak] = min(self.highest[leak], max(self.shares[leak].values()) if clean else 1e9)
                if has_passed:
                    kept = set() if is_whole and leak not in self.intermittent else self.paths[leak]
                    self.paths[leak] = kept | {caller for _, caller in today.values()}
        self.tests |= set(self.ends) if has_passed else set()


class Project:
    def __init__(self, rng):
        self.rng, self.numbers, self.tests, self.commits = rng, itertools.count(), {}, []
        for _ in range(rng.randint(2, 5)):
            self.add()

    def word(self):
        return "".join(self.rng.choices("abcdefghij", k=6))

    def stack(self, leak):
        return f"{leak}<{self.rng.choice(CALLERS)}<main"

    def add(self, leaks=None):
        leaks = {self.stack(leak): size for leak, size in LEAKS.items() if self.rng.random() < 0.3} \
            if leaks is None else leaks
        self.tests[next(self.numbers)] = Run(self.word(), self.word(), leaks)

    def change(self, event):
        rng, test = self.rng, self.rng.choice(sorted(self.tests))
        run, leak = self.tests[test], rng.choice(sorted(LEAKS))
        if event == "revert":
            self.tests = self.commits.pop() if self.commits else self.tests
            return
        self.commits.append(copy.deepcopy(self.tests))
        if event == "add":
            self.add()
        elif event == "delete" and len(self.tests) > 1:
            del self.tests[test]
        elif event == "rename":
            run.name = self.word()
        elif event == "rewrite":
            self.add(self.tests.pop(test).leaks)
        elif event == "leak":
            stack = next((stack for stack in run.leaks if stack.startswith(leak)), self.stack(leak))
            run.leaks[stack] = run.leaks.get(stack, LEAKS[leak] - 8) + 8
        for each in self.tests.values() if event == "fix" else [run] if event == "fix here" else ():
            each.leaks = {stack: size for stack, size in each.leaks.items() if not stack.startswith(leak)}

    def run(self, event):
        """What one run of the tests does, by test."""
        runs = copy.deepcopy(self.tests)
        chosen = self.rng.choice(sorted(runs))
        if event == "subset":
            return {test: run for test, run in runs.items() if test == chosen or self.rng.random() < 0.4}
        if event.endswith("fail") and self.rng.random() < 0.5:
            runs[chosen].leaks = {}
        runs[chosen].tries = {"fail": ("fail",), "accept a fail": ("fail",), "crash": ("crash",), "hang": ("hang",),
                              "retry": (self.rng.choice(["crash", "hang", "fail"]), "pass")}.get(event, ("pass",))
        return runs


def gate(memgate, rng, files, *options):
    """As one run, or as shards that are merged."""
    shutil.rmtree(memgate.folder / "logs", ignore_errors=True)
    for name, text in files.items():
        memgate.write(f"logs/{name}", text)
    count = rng.choice([1, 1, 2, 3])
    if count == 1:
        return memgate.check("logs", "--format", "json", *options, out="chain")
    parts = [memgate.check("logs", "--format", "json", "--shard", f"{index}/{count}", out=f"s{index}").out
             / "results.json" for index in rng.sample(range(1, count + 1), count)]
    return memgate.merge(*parts, "--format", "json", *options, out="chain")


@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", 24))))
def test_a_history_follows_the_model(memgate, seed):
    rng = random.Random(seed)
    layout, project, model, story = ("asan", "valgrind")[seed % 2], Project(rng), Model(), ""
    for step in range(STEPS):
        change = rng.choice(["none", "add", "add", "delete", "rename", "rewrite", "leak", "fix here", "fix", "revert"])
        event = rng.choice(["whole"] * 6 + ["accept", "accept a fail", "subset", "fail", "crash", "hang", "retry",
                                            "no checker"]) if step else "accept"
        project.change(change)
        runs = project.run(event)
        story += f"{change}, {event}: {[(run.name, run.leaks, run.tries) for run in runs.values()]}\n"
        model.begin(runs, {test: "unchecked" if event == "no checker" else run.tries[-1] for test, run in runs.items()})
        statuses = {leak: status for leak in LEAKS if (status := model.status_of(leak))}
        options = ["--baseline", "chain/results.json"] * (step > 0) + ["--accept"] * event.startswith("accept")
        outcome = gate(memgate, rng, ctest(runs.values(), "plain" if event == "no checker" else layout), *options)
        if event.startswith("accept"):
            model.accept(statuses)
            assert outcome.status == 0, story
            continue
        wanted = 1 if {"new", "grown"} & set(statuses.values()) else 3 if model.problems else 0
        titles = {f"Leak in {leak.partition('<')[0]}": status for leak, status in statuses.items()}
        # Where the only test dies, the whole run lacks a leak check too.
        problems = set(outcome.problems) - ({"missing"} if len(runs) == 1 and event in ("crash", "hang") else set())
        assert (outcome.status, outcome.statuses, problems) == (wanted, titles, model.problems), story
        model.hand_on(statuses, wanted == 0)
