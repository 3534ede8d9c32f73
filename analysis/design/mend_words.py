"""Mends, dead ends and clashes as sentences, for `tune` and the report."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from analysis.catalogue.wording import (
    capitalised,
    captioned,
    figure,
    in_words,
    joined,
    mid_sentence,
    spaced,
    supported,
)
from analysis.design.checking import Judgement, Verdict
from analysis.design.combining import Clash, Departure
from analysis.design.knobs import present_value
from analysis.design.mending import Failure
from analysis.design.neighbours import Neighbours
from analysis.design.phrasing import case_in_words, metric_phrase, occasion_of
from analysis.design.playable import as_a_setting, playable_of
from analysis.design.searching import Attempt
from analysis.design.shifts import Shift
from analysis.design.targets import Target
from analysis.design.voyage_edits import Edits, voyages_for
from analysis.display import settings
from analysis.rulebook.filling import printed
from sims import Rules
from sims.config.settings import Key, split
from sims.config.voyages import VoyageFile
from sims.rules import as_text, is_voyage_key, settings_of, values_of
from sims.values import fraction

_MOST_NAMED = 4


def setting_in_words(rules: Rules, dotted: str) -> str:
    """A setting as it is named in the middle of a sentence."""
    key = split(dotted)
    (playable, entry), setting = playable_of(key), settings_of(rules).get(key)
    if setting is None:
        return _voyage_key_in_words(key)
    if playable:
        return playable.called.format(*map(spaced, entry))
    if not setting.game:
        return " for ".join(f"“{in_words(it)}”" for it in key[:0:-1]) + f" in {captioned(key[0])}"
    meaning = mid_sentence(settings.in_words(key, setting))
    return f"the ruling on {meaning}" if setting.readings else meaning


def _voyage_key_in_words(key: Key) -> str:
    playable, entry = playable_of(as_a_setting(key))
    if playable:
        return playable.called.format(*entry)
    return f"“{in_words(key[-1])}” under “{' '.join(key[:-1]) or 'voyage'}”"


def edits_in_words(rules: Rules, edits: Edits, voyages: Sequence[VoyageFile] = ()) -> str:
    """Such as "raise the toll from 5 to 20 and lower the door's DC from 18 to 15"."""
    return joined([_edit_in_words(rules, key, value, voyages) for key, value in edits.items()])


def _edit_in_words(rules: Rules, key: str, value: object, voyages: Sequence[VoyageFile]) -> str:
    name, present = setting_in_words(rules, key), values_of(rules).get(split(key))
    setting = settings_of(rules).get(split(key))
    if setting and setting.readings:
        return f"change {name} to “{setting.readings[as_text(value)].rstrip('.')}”"
    if voyages and is_voyage_key(rules, key):
        present = present_value(rules, key, voyages)
    if present in (None, ""):
        return f"set {name} to {as_printed(key, value)}"
    old, new = fraction(present), fraction(value)
    verb = "change" if old is None or new is None else "raise" if new > old else "lower"
    return f"{verb} {name} from {as_printed(key, present)} to {as_printed(key, value)}"


def as_printed(key: str, value: object) -> str:
    playable = playable_of(split(key))[0] or playable_of(as_a_setting(split(key)))[0]
    return printed(value, playable.style if playable else "")


def neighbours_in_words(near: Neighbours) -> tuple[str, str]:
    """A sentence without its full stop, and the sentences that follow it."""
    study, given = near.study, near.case.given
    if study.takes_voyage:
        values = joined([as_printed(near.name, each) for each in near.values], " or ")
        number = _voyage_key_in_words(split(near.name))
        cases = f"{case_in_words(study, given)} with {number} at {values}"
    else:
        cases = _any_of([case_in_words(study, {**given, near.name: it}) for it in near.values])
    answers = metric_phrase(near.after[0].metric).replace("{}", _answers(near.after))
    detail = f"Without the edit, that is {_answers(near.before)}."
    if near.trials:
        detail += f" These come from {figure(near.trials, 'trials')}, with the same dice both ways."
    if near.zigzags(near.after):
        opening = "It still" if near.zigzags(near.before) else "It now"
        detail += f" {opening} goes up and down from one to the next."
    return f"{capitalised(cases)}, {answers}", detail


def rest_in_words(shifts: Sequence[Shift]) -> str:
    """For two or more side effects that are not told one by one."""
    occasions = dict.fromkeys(occasion_of(each.question.study) for each in shifts)
    return f"{len(shifts)} more answers move, {joined(list(occasions))}"


def _any_of(phrases: Sequence[str]) -> str:
    """Phrases as one, in which what they share is said once: "with 2, 3 or 4 tries"."""
    words = [re.findall(r"[(), ]|[^(), ]+", each) for each in phrases]
    start = "".join(_shared(words))
    end = "".join(reversed(_shared([each[::-1] for each in words])))
    *most, last = (each.removeprefix(start).removesuffix(end) for each in phrases)
    return f"{start}{', '.join(most)} or {last}{end}"


def _shared(lists: Sequence[list[str]]) -> list[str]:
    """What they all begin with."""
    columns = zip(*lists, strict=False)
    return [each[0] for each in takewhile(lambda column: len(set(column)) == 1, columns)]


def _answers(cases: Sequence[Judgement]) -> str:
    """The unit is given once, at the end."""
    shown, about = [*map(_figure, cases)], "about " * any(each.found.trials for each in cases)
    if len(set(shown)) == 1:
        return f"{about}{shown[0]} in each case"
    unit = rf" {re.escape(cases[0].metric.unit)}?$"
    return about + joined([*(re.sub(unit, "", each) for each in shown[:-1]), shown[-1]])


def _figure(case: Judgement) -> str:
    """A sampled one has only the digits that its interval supports."""
    found, unit = case.found, case.metric.unit
    if not found.trials:
        return case.shown
    digits = supported(found.estimate, (found.ci_high - found.ci_low) / 2, unit)
    return digits if unit == "chance" else f"{digits} {unit}"


def what_was_tried(failure: Failure, rules: Rules) -> str:
    """The settings that were searched, the most helpful first, each with its range."""
    values: dict[str, list[object]] = {}
    for attempt in failure.misses:
        for key, value in attempt.edits.items():
            values.setdefault(key, []).append(value)
    if not values:
        if failure.target.vary:
            return "Nothing that the target lists to vary has another playable value."
        return "No number or ruling moves it within its playable range."
    named = [f"{setting_in_words(rules, key)} ({_span(key, it)})" for key, it in values.items()]
    if rest := named[_MOST_NAMED:]:
        named[_MOST_NAMED:] = [figure(len(rest), "other settings")]
    is_paired = any(len(each.edits) > 1 for each in failure.misses)
    together = "together" if failure.target.vary else "the two most helpful numbers together"
    how = f", one at a time and {together}" if is_paired else ""
    return f"We tried {figure(len(failure.misses), 'edits')} of {joined(named)}{how}."


def _span(key: str, values: Sequence[object]) -> str:
    numbers = sorted({number for each in values if (number := fraction(each)) is not None})
    if len(numbers) < 2 or len(numbers) < len(set(values)):
        return joined([as_printed(key, each).lower() for each in dict.fromkeys(values)])
    return f"{as_printed(key, numbers[0])} to {as_printed(key, numbers[-1])}"


def what_to_try(failure: Failure) -> str:
    target, nearest = failure.target, failure.nearest
    if nearest and nearest.verdict is Verdict.UNDECIDED:
        if not nearest.worst[target.name].found.trials:
            return "Best play could go either way there, so give the goal a term that settles it."
        return "That is too near the target to call. More trials may settle it, or a wider target."
    if _falls_on_both_sides(failure.before, failure.misses):
        return (
            "Some of them fall short and others overshoot. Try a wider target, or give the target "
            "finer values to vary."
        )
    if target.vary:
        bolder = "take away the target's list of what to vary, so that every number is searched"
    elif target.voyages:
        bolder = "have the target vary the voyage's own numbers"
    else:
        bolder = "change the rule itself, with other dice or a house rule"
    return (
        f"You could ease the target that far, or {bolder}." if nearest else f"You could {bolder}."
    )


def _falls_on_both_sides(before: Judgement, misses: Sequence[Attempt]) -> bool:
    target = before.target
    values = [it.found.estimate for it in (before, *(each.worst[target.name] for each in misses))]
    if target.min is None or target.max is None:
        return False
    return min(values) < target.min and max(values) > target.max


def departure_in_words(each: Departure, rules: Rules, failing: Sequence[str]) -> tuple[str, str]:
    """Why a target's first mend is not used as it stands, and what becomes of the target."""
    ours, is_met = f"The first mend for “{each.target}”", each.target not in failing
    if each.is_to_a_voyage:
        why = f"{ours} belongs in the voyage's file, and a variant cannot hold it"
    elif each.clash:
        why = f"{ours} clashes with that for “{each.clash.rival}”: {_cause(each.clash, rules)}"
    else:
        why = f"{ours} is not used" if is_met else f"{ours} clashes with these edits as a whole"
    if is_met:
        return why, "These edits meet that target in another way."
    if each.is_to_a_voyage:
        return why, "With the voyage's file as it is, that target still fails."
    return why, "No edit was found that meets that target beside the others, so it still fails."


def _cause(clash: Clash, rules: Rules) -> str:
    if clash.keys:
        keys = joined([setting_in_words(rules, key) for key in clash.keys])
        return f"they give different values to {keys}"
    if clash.spoiled:
        return f"together they fail {named(clash.spoiled)}"
    return "together they are not playable"


def notes_on_failures(failures: Sequence[Failure], rules: Rules) -> Iterator[str]:
    """For `tune`: each target's other mends, or why it has none."""
    for each in failures:
        voyages = each.target.voyages
        if others := [edits_in_words(rules, mend.edits, voyages) for mend in each.mends[1:]]:
            yield f"To mend “{each.target.name}” alone, you could also {'; or '.join(others)}."
        elif not each.mends:
            miss = ""
            if nearest := each.nearest:
                answer = nearest.worst[each.target.name].shown
                action = edits_in_words(rules, nearest.edits, voyages)
                miss = f" The nearest miss, {answer}, is to {action}."
            yield (
                f"No playable edit mends “{each.target.name}”. {what_was_tried(each, rules)}{miss} "
                f"{what_to_try(each)}"
            )


def notes_on_voyage_keys(
    keys: Iterable[str], targets: Sequence[Target], rules: Rules
) -> Iterator[str]:
    """For `tune`: which of several voyages each key is changed in."""
    every = {str(voyage) for each in targets for voyage in each.voyages}
    for key in (each for each in keys if is_voyage_key(rules, each) and len(every) > 1):
        names = list(dict.fromkeys(map(str, voyages_for(rules, key, targets))))
        apart = " For a value of its own in each, tune them one at a time." if names[1:] else ""
        yield f"The values of {key} are tried in {named(names)}.{apart}"


def named(targets: Sequence[str]) -> str:
    return joined([f"“{name}”" for name in targets])
