"""Confidence intervals for chances, means and percentiles."""

import math
from statistics import NormalDist

from scipy.special import stdtrit

from sims.engine.outcomes import Histogram

Interval = tuple[float, float]
CONFIDENCE = 0.95


def z_score(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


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
    half = float(stdtrit(trials - 1, (1 + confidence) / 2)) * math.sqrt(variance / trials)
    return max(mean - half, 0 if sample.values[0] >= 0 else -math.inf), mean + half


def around_quantile(sample: Histogram, share: float, confidence: float = CONFIDENCE) -> Interval:
    """The values at either end of the ranks where the true quantile may lie."""
    low, high = wilson(share * sample.total, sample.total, confidence)
    return sample.quantile(low), sample.quantile(high)
