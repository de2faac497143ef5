from counting import *  # noqa: F403 (the fixtures)
