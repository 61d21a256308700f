"""Names in Arabic or Hebrew, which would take the numbers beside them along to the left."""

import re

_LETTERS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(rf"([{_LETTERS}](?:[{_LETTERS}\d _/\u200c-]*[{_LETTERS}])?)")
