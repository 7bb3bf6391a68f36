"""The APPROX_TOP_K and APPROX_PERCENTILE families, which err as Snowflake's do.

Frequent values are counted by Space-Saving: a value that finds no free counter takes over the least one, with its
count. A digest keeps only the means of runs of neighbours, and its estimate can lie outside the data.
"""

import heapq
import json
from collections import Counter
from itertools import accumulate

import numpy as np
from script import refuse, script
from sqlglot import exp

MOST_COUNTERS = 100_000
CENTROIDS = 100


def install(duck):
    for function, arguments, result in (
        (top_k_accumulate, ["VARCHAR", "BIGINT"], "VARCHAR"),
        (top_k_combine, ["VARCHAR", "BIGINT"], "VARCHAR"),
        (top_k_estimate, ["VARCHAR", "BIGINT"], "VARCHAR"),
        (percentile_accumulate, ["VARCHAR"], "VARCHAR"),
        (percentile_combine, ["VARCHAR"], "VARCHAR"),
        (percentile_estimate, ["VARCHAR", "DOUBLE"], "DOUBLE"),
    ):
        duck.create_function(f"standin_{function.__name__}", function, arguments, result, null_handling="special")


def rewrite(name, arguments):
    """None for a function of another family."""
    first, *constants = arguments or [None]
    if name.startswith("APPROX_TOP_K"):
        if not all(each.is_int and 1 <= int(each.name) <= MOST_COUNTERS for each in constants):
            refuse(2016, f"Invalid value for function '{name}': a constant from 1 to {MOST_COUNTERS} is needed")
        one, most = exp.Literal.number(1), exp.Literal.number(MOST_COUNTERS)
        if name == "APPROX_TOP_K":
            state = call("top_k_accumulate", gathered(first), constants[1] if constants[1:] else most)
            return exp.cast(call("top_k_estimate", state, constants[0] if constants else one), "JSON")
        if name == "APPROX_TOP_K_ESTIMATE":
            return exp.cast(call("top_k_estimate", first, constants[0] if constants else one), "JSON")
        if name == "APPROX_TOP_K_ACCUMULATE" and not constants:
            refuse(938, f"not enough arguments for function [{name}], expected 2, got 1", "22023")
        return call(name.removeprefix("APPROX_").lower(), gathered(first), constants[0] if constants else exp.Null())
    if name == "APPROX_QUANTILE":  # as sqlglot names APPROX_PERCENTILE, which gives a double whatever it takes
        return exp.Anonymous(this="approx_quantile", expressions=[exp.cast(first, "DOUBLE"), *constants])
    if name in ("APPROX_PERCENTILE_ACCUMULATE", "APPROX_PERCENTILE_COMBINE"):
        return call(name.removeprefix("APPROX_").lower(), gathered(first))
    return call("percentile_estimate", *arguments) if name == "APPROX_PERCENTILE_ESTIMATE" else None


def call(name, *arguments):
    return exp.Anonymous(this=f"standin_{name}", expressions=list(arguments))


def gathered(value):
    """A group's values as JSON, without the NULLs."""
    values = exp.Anonymous(this="list", expressions=[value])
    filled = exp.Filter(this=values, expression=exp.Where(this=value.copy().is_(exp.Null()).not_()))
    return exp.Anonymous(this="to_json", expressions=[filled])


def top_k_accumulate(values, counters):
    counts, least = {}, []
    for value in json.loads(values or "[]"):
        if value in counts:
            counts[value] += 1
            continue
        inherited = 0
        if len(counts) == counters:
            while least[0][0] != counts[least[0][1]]:  # an entry of the heap lags behind its counter
                heapq.heapreplace(least, (counts[least[0][1]], least[0][1]))
            inherited = counts.pop(heapq.heappop(least)[1])
        counts[value] = inherited + 1
        heapq.heappush(least, (inherited + 1, value))
    return top_k_state(counts, counters)


def top_k_state(counts, counters):
    """A state that saw no value has one counter, whatever was asked for. Ties fall in no useful order."""
    stored = min([counters, *script["stored_counters"]])
    pairs = sorted(counts.items(), key=lambda pair: pair[1])[::-1][:stored]
    return json.dumps({"counters": counters if pairs else 1, "state": pairs})


def top_k_combine(states, counters):
    states, counts = [json.loads(state) for state in json.loads(states or "[]")], Counter()
    sizes = {state["counters"] for state in states}
    if counters is None and len(sizes) > 1:
        raise ValueError("ApproxTopK state. Reason: combining states with different numbers of counters")
    for state in states:
        counts.update(dict(state["state"]))
    return top_k_state(counts, counters or max(sizes, default=1))


def top_k_estimate(state, k):
    return state and json.dumps(json.loads(state)["state"][:k])


def percentile_accumulate(values):
    return digest([(value, 1) for value in json.loads(values or "[]")])


def percentile_combine(states):
    return digest([centroid for state in json.loads(states or "[]") for centroid in json.loads(state)])


def digest(centroids):
    if len(centroids) <= CENTROIDS:
        return json.dumps(sorted(centroids))
    means, weights = np.array(sorted(centroids), dtype=float).T
    runs = ((np.cumsum(weights) - weights) * CENTROIDS // weights.sum()).astype(int)
    sums, sizes = np.bincount(runs, means * weights), np.bincount(runs, weights)
    return json.dumps([(total / size, size) for total, size in zip(sums, sizes, strict=True) if size])


def percentile_estimate(state, fraction):
    """On the line through the two nearest centroids, which goes on beyond the first and the last."""
    centroids = json.loads(state or "[]")
    if len(centroids) < 2:
        return centroids[0][0] if centroids else None
    ends = list(accumulate(weight for _, weight in centroids))
    middles, rank = [end - weight / 2 for end, (_, weight) in zip(ends, centroids, strict=True)], fraction * ends[-1]
    right = min(max(int(np.searchsorted(middles, rank)), 1), len(centroids) - 1)
    (low, _), (high, _) = centroids[right - 1 : right + 1]
    return low + (high - low) * (rank - middles[right - 1]) / (middles[right] - middles[right - 1])
