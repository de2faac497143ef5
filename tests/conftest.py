"""Lets every test folder import `support`, and tells CTest when a whole folder was skipped."""

CTEST_SKIP = 77


def pytest_sessionfinish(session, exitstatus):
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and outcomes.get("skipped") and not outcomes.get("passed"):
        session.exitstatus = CTEST_SKIP
