"""Solves a question as a student must: from its text and the figures on its sheet, and nothing else.

A solver has the name of its kind. It takes the numbers in the text, in order, and gives the answer in
the unit that is asked for.
"""
import re
from collections import defaultdict
from math import ceil

SCALES = {"k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15, "Ki": 2**10, "Gi": 2**30, "m": 1e-3, "µ": 1e-6, "n": 1e-9}
NUMBER = re.compile(r"(?<![\w.])(\d[\d,]*(?:\.\d+)?)(?: (Ki|Gi|[kMGTP](?=B|FLOP)|[mµn](?=s\b)))?")
SIZES = {"halves": 2, "half": 2, "float": 4, "double": 8, "TF32": 4, "FP16": 2, "FP8": 1}


def numbers(text):
    return [float(digits.replace(",", "")) * SCALES.get(prefix, 1) for digits, prefix in NUMBER.findall(text)]


def sectors(size, elements):
    return len({int(element * size // 32) for element in elements})


def ways(words):
    banks = defaultdict(set)
    for word in words:
        banks[word % 32].add(word)
    return max(map(len, banks.values()))


class Student:
    def __init__(self, facts, text):
        self.facts = defaultdict(str, (fact.split(": ", 1) for fact in facts))
        self.text = text.split("\n(a)")[0]
        self.code = "".join(line for line in self.text.splitlines() if line.startswith(" "))
        self.type = (re.findall("|".join(SIZES), self.text) or [None])[-1]
        self.size = SIZES.get(self.type)
        self.peak, self.bandwidth = numbers(self.facts["Peaks"]) or (None, None)

    def solve(self, kind):
        return getattr(self, kind.replace("-", "_"))(*numbers(self.text))

    def figure(self, label, index=0):
        return numbers(self.facts[label])[index]

    def times(self, flops, moved, peak=None):
        return {"compute": flops / (peak or self.peak), "memory": moved / self.bandwidth}

    def limits(self, threads, registers=0, shared=0):
        slots, _, blocks, file, pool = numbers(self.facts["One SM"])
        unit, parts, *reserved, shared_unit = numbers(self.facts["Occupancy"]) or (1, 1, 1)
        warps = ceil(threads / 32)
        limits = {"warps": slots // warps, "blocks": blocks}
        if registers:
            limits["registers"] = file / parts // (ceil(32 * registers / unit) * unit) * parts // warps
        if shared:
            limits["shared"] = pool // (ceil((shared + sum(reserved)) / shared_unit) * shared_unit)
        return limits

    def blocks(self, *launch):
        return min(self.limits(*launch).values())

    def traffic(self, millions):
        return (self.code.count("[i]") + 1) * millions * self.size

    def snippet(self):
        return len(re.findall("[*+]", self.code)) / (self.code.count("[i]") * self.size)

    def loop(self, _, rounds, __):
        return 2 * rounds / (3 * self.size)

    def matrix_product(self, m, k, _, n):
        return 2 * m * n * k / ((m * k + k * n + m * n) * self.size)

    def ridge(self, sms, cores, gigahertz, bandwidth):
        return sms * cores * 2 * gigahertz * 1e9 / bandwidth

    def bound(self, *work):
        times = self.times(*work)
        return max(times, key=times.get)

    def attainable(self, flops, moved):
        return flops / max(self.times(flops, moved).values()) / 1e12

    def least_time(self, arrays, size, flops):
        return 1e3 * max(self.times(flops, (arrays + 1) * size).values())

    def headroom(self, flops, moved, time):
        return time / max(self.times(flops, moved).values())

    def tensor_ridge(self, _, sparse, bandwidth, *__):
        return sparse / 2 / bandwidth

    def narrower(self, millions):
        return 1e3 * 3 * millions * 1e6 * self.size / self.bandwidth

    def product(self, m, k, _, n):
        peak = numbers(self.facts["Tensor cores"].split(self.type)[1])[0]
        return 2 * m * n * k, (m * k + k * n + m * n) * self.size, peak

    def tensor_bound(self, *shape):
        return self.bound(*self.product(*shape))

    def tensor_time(self, *shape):
        return 1e3 * max(self.times(*self.product(*shape)).values())

    def tile_traffic(self, n, _, tile, __):
        return (n / tile) ** 2 * (2 * tile * n + tile**2) * self.size / 1e9

    def tile_intensity(self, n, *rest):
        return 2 * n**3 / (1e9 * self.tile_traffic(n, *rest))

    def tile_time(self, n, *rest):
        return 1e3 * max(self.times(2 * n**3, 1e9 * self.tile_traffic(n, *rest)).values())

    def tile_cost(self, a, b, c, d, e, f, threads):
        return self.blocks(threads, 0, 4 * (a * b * c + d * e * f))

    def whole_warps(self, x, y):
        return self.blocks(x * y) * ceil(x * y / 32)

    def by_shared(self, threads, shared):
        return self.blocks(threads, 0, shared)

    def by_registers(self, threads, registers):
        return 100 * self.blocks(threads, registers) * threads / 32 / self.figure("One SM")

    def limiter(self, *launch):
        return [name for name, limit in self.limits(*launch).items() if limit == self.blocks(*launch)]

    def register_budget(self, threads, registers, held, wanted):
        assert self.blocks(threads, registers) == held
        return max(count for count in range(1, 256) if self.blocks(threads, count) >= wanted)

    def wave_count(self, grid, held):
        return grid / (held * self.figure("SMs"))

    def tail(self, grid, held):
        return grid % (held * self.figure("SMs"))

    def wave_efficiency(self, elements, threads, held):
        waves = self.wave_count(ceil(elements / threads), held)
        return 100 * waves / ceil(waves)

    def strided(self, _, __, stride, offset):
        return sectors(self.size, (stride * t + offset for t in range(32)))

    def structure(self, _, __, fields, ___):
        return 100 * self.size / sectors(self.size, (fields * t for t in range(32)))

    def pitched(self, x, _, pitch, offset):
        return sectors(self.size, (t // x * pitch + t % x + offset for t in range(32)))

    def bank_stride(self, _, __, stride, ___):
        return ways(stride * t for t in range(32))

    def broadcast(self, _, __, group, stride, ___):
        return ways(t // group * stride for t in range(32))

    def tile_column(self, x, _, __, width, *___):
        return ways(t % x * width + t // x for t in range(32))

    def padding(self, x, y, rows, width):
        return next(pad for pad in range(33) if self.tile_column(x, y, rows, width + pad) == 1)

    def verdict(self, compute, memory):
        high = self.figure("Profiles")
        if min(compute, memory) > high and round(abs(compute - memory), 1) <= self.figure("Profiles", 2):
            return "balanced"
        return "latency" if max(compute, memory) <= high else "memory" if memory > compute else "compute"

    def dram_share(self, microseconds, read, written):
        return 100 * (read + written) * 1e12 / microseconds / self.bandwidth

    def next_step(self, _, __, dram, occupancy, waves, sector_ratio, wavefront_ratio):
        signs = {"at-roof": dram >= 80, "low-occupancy": occupancy < 50, "small-grid": waves < 1,
                 "uncoalesced-access": sector_ratio > 2, "bank-conflicts": wavefront_ratio > 2}
        (only,) = (name for name, seen in signs.items() if seen)
        return only

    def stall_meaning(self, *cycles):
        names = re.findall(r"Stall ([A-Za-z ]+?) +\d", self.code)
        return names[cycles.index(max(cycles))].lower().replace(" ", "_")

    stall_remedy = stall_meaning

    def in_flight(self, warps, loads, latency, _):
        return self.figure("SMs") * warps * 32 * loads * self.size / latency / 1e9

    def hide_latency(self, *kernel):
        return self.bandwidth / 1e9 / self.in_flight(*kernel)

    def copy_time(self, size):
        return 1e3 * size / self.figure("Host link", -1)

    def link_share(self, count, megabytes, milliseconds):
        return 100 * count * megabytes * 1e9 / milliseconds / self.figure("Host link", -1)

    def overlap(self, _, chunks, copy, kernel):
        finished = 0
        for chunk in range(int(chunks)):
            finished = max(finished, (chunk + 1) * copy) + kernel
        return 1e3 * finished

    def api_summary(self, _, *table):
        times = table[1::2]
        return ["allocation-in-loop", "small-copies", "launch-bound", "gpu-bound"][times.index(max(times))]

    def which_kernel(self, *table):
        savings = [time * (100 - share) for time, share in zip(table[::2], table[1::2])]
        return re.findall(r"([a-z]+) +\d", self.code)[savings.index(max(savings))]

    def split_warps(self, threads, period, bound):
        return sum(len({t % period < bound for t in range(w, w + 32)}) == 2 for w in range(0, int(threads), 32))

    def image_edge(self, x, y, width, height):
        x, rows = int(x), 32 // int(x)
        inside = lambda left, top: {c < width and r < height for c in range(left, left + x) for r in range(top, top + rows)}
        edge = int(width) // x * x
        return sum(len(inside(left, top)) == 2 for top in range(0, int(ceil(height / y) * y), rows) for left in (0, edge))

    def both_paths(self, period, bound, slow, fast, _):
        return 100 * sum(slow if t % period < bound else fast for t in range(32)) / (32 * (slow + fast))

    def uneven_loop(self, _, rows, most, usual, __):
        return 100 * (rows * most + (32 - rows) * usual) / (32 * most)

    def sum_time(self, millions):
        return 1e9 * millions * self.size / self.bandwidth

    def tree_steps(self, n, *_):
        adds = (lambda t, s: t < s) if "t < s" in self.code else (lambda t, s: t % (2 * s) == 0)
        return sum(len({t // 32 for t in range(int(n)) if adds(t, 2**k)}) for k in range(int(n).bit_length() - 1))

    def tree_conflict(self, _, two, s):
        return ways(int(two * s * t) for t in range(32))

    def atomic_time(self, millions, threads, each, latency):
        return 1e9 * millions / each / (32 if "each warp" in self.text else threads) * latency

    def private_histogram(self, millions, bins, blocks):
        return millions * 1e6 / bins / blocks

    def kernel_access(self, _, n, *__):
        cost = {name: sectors(4, [eval(index, {"x": x, "y": 3, "n": n}) for x in range(32)])
                for name, index in re.findall(r"(\w+)\[(.*?)\]", self.code)}
        (only,) = (name for name, count in cost.items() if count > 4)
        return only

    def kernel_fault(self, blocks, *_):
        signs = {"uncoalesced-access": r"i \* \d+ \+ k", "bank-conflicts": r"t\[32\]\[(32|64|96)\].*t\[x\]\[y\]",
                 "divergence": "else", "atomic-contention": "atomicAdd", "accumulates-in-memory": r"for .*out\[i\] \+=",
                 "fp64-use": r"\d\.\d+(?![f\d])", "small-grid": "." if blocks < 8 else "$^"}
        (only,) = (name for name, pattern in signs.items() if re.search(pattern, self.code))
        return only

    kernel_fix = kernel_fault

    def counters(self, requests, sector_count, loads, wavefronts, local, warps, threads):
        signs = {"uncoalesced-access": sector_count > 8 * requests, "bank-conflicts": wavefronts > 2 * loads,
                 "register-spills": local > 0, "divergence": threads < 24 * warps}
        (only,) = (name for name, seen in signs.items() if seen)
        return only

    def hot_line(self, *_):
        return "line-" + re.search(r"(\d+)  \w = .*% +[2-9]x", self.text)[1]

    def worth_fixing(self, microseconds, megabytes, _):
        return microseconds / 1e12 / megabytes * self.bandwidth

    def kv_cache(self, layers, _, heads, width, batch, tokens):
        return 2 * layers * heads * width * self.size * batch * tokens / 1e9

    def batch_fits(self, memory, billions, per_token, tokens):
        return (memory - billions * 1e9 * self.size) // (tokens * per_token)

    def decode_step(self, billions, batch, cache):
        return 1e3 * (billions * 1e9 * self.size + batch * cache) / self.bandwidth

    def prefill(self, billions, tokens):
        return 2e12 * billions * tokens / numbers(self.facts["Tensor cores"].split("FP16")[1])[0]
