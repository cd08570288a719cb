"""The fixed list of answers among which a model chooses."""

import re
from collections.abc import Iterable, Sequence

from annotator_app.core.grading.text import folded, words_in

_UCF101 = """
ApplyEyeMakeup ApplyLipstick Archery BabyCrawling BalanceBeam BandMarching BaseballPitch Basketball
BasketballDunk BenchPress Biking Billiards BlowDryHair BlowingCandles BodyWeightSquats Bowling
BoxingPunchingBag BoxingSpeedBag BreastStroke BrushingTeeth CleanAndJerk CliffDiving CricketBowling
CricketShot CuttingInKitchen Diving Drumming Fencing FieldHockeyPenalty FloorGymnastics FrisbeeCatch
FrontCrawl GolfSwing Haircut Hammering HammerThrow HandstandPushups HandstandWalking HeadMassage
HighJump HorseRace HorseRiding HulaHoop IceDancing JavelinThrow JugglingBalls JumpingJack JumpRope
Kayaking Knitting LongJump Lunges MilitaryParade Mixing MoppingFloor Nunchucks ParallelBars
PizzaTossing PlayingCello PlayingDaf PlayingDhol PlayingFlute PlayingGuitar PlayingPiano
PlayingSitar PlayingTabla PlayingViolin PoleVault PommelHorse PullUps Punch PushUps Rafting
RockClimbingIndoor RopeClimbing Rowing SalsaSpin ShavingBeard Shotput SkateBoarding Skiing Skijet
SkyDiving SoccerJuggling SoccerPenalty StillRings SumoWrestling Surfing Swing TableTennisShot TaiChi
TennisSwing ThrowDiscus TrampolineJumping Typing UnevenBars VolleyballSpiking WalkingWithDog
WallPushups WritingOnBoard YoYo
"""
UCF101 = _UCF101.split()


def in_words(name: str) -> str:
    """PlayingViolin and playing_violin are "playing violin"."""
    return " ".join(words_in(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def class_of(action: str, classes: Sequence[str]) -> str | None:
    """The class of that name, or else the only one that starts with it: Mopping, MoppingFloor."""
    same = [name for name in classes if folded(name) == folded(action)]
    longer = [name for name in classes if in_words(name).startswith(in_words(action) + " ")]
    found = same or longer
    return found[0] if len(found) == 1 else None


def with_actions(classes: Iterable[str], actions: Iterable[str]) -> list[str]:
    """The classes, each once, followed by any action that has none."""
    distinct = list({folded(name): name for name in classes if folded(name)}.values())
    return distinct + sorted({action for action in actions if not class_of(action, distinct)})
