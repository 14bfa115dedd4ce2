import threading
from concurrent.futures import ThreadPoolExecutor

from personfit.caching import computed


class Slow:
    def __init__(self):
        self.calls, self.began, self.may_end = 0, threading.Event(), threading.Event()

    @computed
    def value(self):
        self.calls += 1
        self.began.set()
        return self.may_end.wait(5)


def test_a_result_is_computed_once_and_keeps_no_other_object_waiting():
    slow, quick = Slow(), Slow()
    quick.may_end.set()
    with ThreadPoolExecutor(2) as pool:
        asked = [pool.submit(lambda: slow.value) for _ in range(2)]
        slow.began.wait(5)
        assert quick.value
        slow.may_end.set()
    assert ([own.result() for own in asked], slow.calls) == ([True, True], 1)
