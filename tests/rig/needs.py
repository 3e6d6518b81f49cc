"""Tests that need an outside program skip without it, except in CI, where they fail."""

import os
import shutil
import time

import pytest


def lacking(reason):
    if os.environ.get("CI"):
        pytest.fail(f"{reason}; .ci/run should have provided it")
    pytest.skip(reason)


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            lacking(f"{program} is not installed")


def until(check, what="the condition", seconds=30):
    """The first true value of `check()`."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"gave up waiting for {what() if callable(what) else what}"
        time.sleep(0.03)
    return value


def sized(quick, long):
    """DESKLING_TEST_ALL=1 asks for the long run."""
    return long if os.environ.get("DESKLING_TEST_ALL") else quick
