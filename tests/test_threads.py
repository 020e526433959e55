import threading

import pytest

from audit import threads


@pytest.fixture(params=[1, 2])
def jobs(request, monkeypatch):
    monkeypatch.setattr(threads, "_available", lambda: request.param)
    return request.param


def test_items_made_ahead_come_in_order_and_so_does_an_error(jobs):
    makers = set()

    def items():
        makers.add(threading.current_thread())
        yield from range(3)
        raise KeyError("the fourth")

    got = []
    with pytest.raises(KeyError, match="the fourth"):
        got.extend(threads.made_ahead(items()))
    assert got == [0, 1, 2]
    assert (makers == {threading.current_thread()}) == (jobs == 1)


def test_a_reader_that_stops_early_leaves_no_thread_and_no_open_source(jobs):
    closed, before = [], threading.active_count()

    def items():
        try:
            yield from range(100)
        finally:
            closed.append(True)

    assert next(threads.made_ahead(items())) == 0
    assert (closed, threading.active_count()) == ([True], before)


@pytest.mark.parametrize("failing", [0, 4])
def test_work_done_behind_is_in_order_and_its_error_is_raised(jobs, failing):
    done = []

    def work(item):
        done.append(item)
        if item == failing:
            raise OSError("the disk is full")

    with pytest.raises(OSError, match="full"):
        threads.done_behind(work, range(5))
    assert done == list(range(failing + 1))
