"""Confidence intervals for chances, means and percentiles."""

import math
from statistics import NormalDist

from sims.engine.outcomes import Histogram

Interval = tuple[float, float]
CONFIDENCE = 0.95
_NEARLY_NORMAL = 100_000


def z_score(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


def t_score(confidence: float, freedom: float) -> float:
    """With many trials Fisher's series is right to 13 digits, and saves importing SciPy."""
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


def around_quantile(sample: Histogram, share: float, confidence: float = CONFIDENCE) -> Interval:
    """The values at either end of the ranks where the true quantile may lie."""
    low, high = wilson(share * sample.total, sample.total, confidence)
    return sample.quantile(low), sample.quantile(high)
