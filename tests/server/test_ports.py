from benchmarks.harness import free_port


def test_servers_that_have_not_started_yet_get_different_ports():
    assert len({free_port() for _ in range(100)}) == 100
