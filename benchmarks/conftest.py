from tests.conftest import pytest_configure, user_home

__all__ = ["pytest_configure", "user_home"]
