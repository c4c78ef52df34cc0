"""LTI 1.3. Its modules need the `lti` extra, so they are imported only where they are used."""

from importlib.util import find_spec

INSTALL = 'LTI needs an extra. Run pip install ".[lti]" in the clone, and restart the site.'


def installed() -> bool:
    return find_spec("pylti1p3") is not None
