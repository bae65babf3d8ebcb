"""The contact detector's table of parameters."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class ContactModel:
    """Fitted by benchmarks/fit_contacts.py. Lengths are in leg lengths, and speeds in those a second.

    A foot is as likely down as up where (speed / its limit)^2 + (height over the ground / `height`)^2 is 1.
    """

    still: float = 0.4  # the limit of speed, in a clean take of a body that stays where it is
    per_body_speed: float = 0.046  # added to that
    sprint: float = 3.5  # past this speed of the body, half of the excess is the limit
    per_noise: float = 2.8  # or this many times the speed that the take's feet have when they are stillest
    height: float = 0.046
    roll: float = 0.012  # how far a sole rises within a plant at no cost, as the foot goes on to its toes
    end_share: float = 0.45  # of the limit, for heel and toe tip, whose places are only estimated
    raised_share: float = 0.65  # of the limit, for a foot to show that there is ground where none was known
    switch_s: float = 0.0092  # the cost of landing or lifting, in seconds of sure evidence


FITTED = ContactModel()
