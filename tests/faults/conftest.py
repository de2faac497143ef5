from sweep import injected


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"{injected.total()} faults injected: {dict(injected)}")
