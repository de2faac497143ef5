"""Lets these tests use the described machines."""

import sys

from support import HOSTS

sys.path.insert(0, str(HOSTS))
