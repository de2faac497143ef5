import pytest
from support import BUILD, build_setting, run


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The prefix of the build under test, installed far from where it was configured for."""
    if build_setting("PMUKIT_SANITIZE"):
        pytest.skip("a sanitized library needs a sanitized program")
    if build_setting("CMAKE_INSTALL_LIBDIR") not in (
        "lib",
        build_setting("CMAKE_INSTALL_PREFIX") + "/lib",
    ):
        pytest.skip("needs a build with the default LIBDIR")
    prefix = tmp_path_factory.mktemp("installed") / "a prefix"
    result = run("cmake", "--install", BUILD, "--prefix", prefix, env={"DESTDIR": ""})
    assert result.returncode == 0, result.stderr
    return prefix
