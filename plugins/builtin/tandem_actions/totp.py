"""The codes of an authenticator app, for `{{totp:NAME}}`."""

import re
import threading
import time
import warnings
from urllib.parse import parse_qsl, urlencode, urlsplit

import pyotp

MIN_SECONDS_LEFT = 3
"""A code must still be good when the form is sent."""
MAX_PERIOD = 120

_PARAMETERS = ("algorithm", "digits", "period", "encoder")


class TimeBasedCodes:
    """A `CodeSource`. A server takes each code only once, so a second one is waited for."""

    def __init__(self, seed: str) -> None:
        """`seed` is base32, in any case and grouping, or an `otpauth://` address."""
        parameters = {"secret": seed}
        if seed.strip().lower().startswith("otpauth:"):
            address = urlsplit(seed.strip())
            if address.netloc.lower() != "totp":
                raise ValueError("only time-based codes can be made")
            parameters = dict(parse_qsl(address.query))
        key = re.sub(r"[\s=-]", "", parameters.get("secret", "")).upper()
        self._generator = _generator(key, {name: parameters[name] for name in _PARAMETERS if name in parameters})
        self.spellings = (key, " ".join(re.findall(".{1,4}", key)))
        self._used: dict[str, int] = {}
        """The latest codes, each with the number of its period."""
        self._lock = threading.Lock()

    def next_code(self) -> str:
        seconds = self._generator.interval
        with self._lock:
            soonest = int((time.time() + min(MIN_SECONDS_LEFT, seconds / 2)) // seconds)
            self._used = {code: period for code, period in self._used.items() if period >= soonest}
            period = max([soonest, *(used + 1 for used in self._used.values())])
            code = self._generator.generate_otp(period)
            self._used[code] = period
        time.sleep(max(period * seconds - time.time(), 0))
        return code

    def take_back(self, code: str) -> None:
        with self._lock:
            self._used.pop(code, None)


def _generator(key: str, parameters: dict[str, str]) -> pyotp.TOTP:
    if "algorithm" in parameters:
        parameters["algorithm"] = parameters["algorithm"].upper()
    try:
        with warnings.catch_warnings(action="ignore"):  # It warns of a short seed, which the site has chosen.
            generator = pyotp.parse_uri("otpauth://totp/tandem?" + urlencode({"secret": key, **parameters}))
        generator.generate_otp(0)
    except ValueError:
        # The library's message might quote the seed.
        raise ValueError("it must be the site's key in base32, or its otpauth:// address") from None
    if not isinstance(generator, pyotp.TOTP) or not 0 < generator.interval <= MAX_PERIOD:
        raise ValueError(f"its period must be 1 to {MAX_PERIOD} seconds")
    return generator
