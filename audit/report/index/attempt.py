"""An audit that left no run."""

from datetime import datetime
from typing import Literal

from audit.results.base import Record


class Attempt(Record):
    name: str  # of the history's folder
    created: datetime
    ending: Literal["bad_input", "broke_down", "out_of_time", "stopped", "unfinished"]


ENDINGS = {
    "bad_input": "Error: bad input",
    "broke_down": "Error: broke down",
    "out_of_time": "Error: over its time limit",
    "stopped": "Error: stopped early",
    "unfinished": "Unfinished: still running, or killed",
}
