"""Confidence intervals for chances, means and percentiles."""

import math
from collections.abc import Sequence
from statistics import NormalDist

from sims.solve.histogram import Histogram

Interval = tuple[float, float]
CONFIDENCE = 0.95
_NEARLY_NORMAL = 100_000


def z_score(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


def t_score(confidence: float, freedom: float) -> float:
    """With many trials Fisher's series is right to 13 digits, and saves importing SciPy.

    That import would add 0.2 s to the 0.65 s of a quick command, which has no other use for it.
    """
    if freedom < _NEARLY_NORMAL:
        from scipy.special import stdtrit

        return float(stdtrit(freedom, (1 + confidence) / 2))
    z = z_score(confidence)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


def wilson(seen: float, trials: float, confidence: float = CONFIDENCE) -> Interval:
    z = z_score(confidence)
    centre = seen + z**2 / 2
    half = z * math.sqrt(seen * (trials - seen) / trials + z**2 / 4)
    low, high = ((centre + sign * half) / (trials + z**2) for sign in (-1, 1))
    return (low if seen else 0.0), (high if seen < trials else 1.0)


def around_mean(sample: Histogram, confidence: float = CONFIDENCE) -> Interval:
    """Student's t interval."""
    trials, mean = sample.total, sample.mean
    if trials < 2:
        return math.nan, math.nan
    variance = float((sample.weights * (sample.values - mean) ** 2).sum()) / (trials - 1)
    half = t_score(confidence, trials - 1) * math.sqrt(variance / trials)
    return max(mean - half, 0 if sample.values[0] >= 0 else -math.inf), mean + half


def allowing_for_rare_values(
    sample: Histogram, extremes: Sequence[float], confidence: float = CONFIDENCE
) -> Interval:
    """Student's interval, widened by what values too rare to have shown could do to the mean.

    An event of chance p misses all n trials with chance (1 - p)ⁿ < exp(-np), so the sample cannot
    rule out p up to ln(2 / alpha) / n. Each end moves as if that share of trials had the furthest
    value: the furthest seen, or of the `extremes` that are known to be possible.
    """
    low, high = around_mean(sample, confidence)
    unseen = min(math.log(2 / (1 - confidence)) / sample.total, 1)
    ends = [float(sample.values[0]), float(sample.values[-1]), *extremes]
    low -= unseen * (sample.mean - min(ends))
    high += unseen * (max(ends) - sample.mean)
    return max(low, min(ends)), min(high, max(ends))


def around_quantile(sample: Histogram, share: float, confidence: float = CONFIDENCE) -> Interval:
    """The values at either end of the ranks where the true quantile may lie."""
    low, high = wilson(share * sample.total, sample.total, confidence)
    return sample.quantile(low), sample.quantile(high)
