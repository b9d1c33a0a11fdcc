from deepwl_ros.node.frame_rate import FrameRateMonitor


def monitor_after(frames):
    monitor = FrameRateMonitor()
    for index in frames:
        monitor.beat(1 + index / 10, index * 10**8)
    return monitor


def test_it_counts_the_rate_the_losses_and_the_jumps():
    monitor = monitor_after([*range(20), 22, 23, 25])
    assert (monitor.missing, monitor.time_jumps, round(monitor.rate)) == (3, 0, 9)
    monitor.beat(3.6, 0)
    assert (monitor.missing, monitor.time_jumps) == (3, 1)


def test_one_lost_frame_is_no_silence_but_two_are():
    monitor = monitor_after(range(11))
    assert not monitor.is_overdue(2.22) and monitor.is_overdue(2.3) and monitor.rate == 0
    monitor.beat(9, 0)
    assert not monitor.is_overdue(9.1) and monitor.silences == 1


def test_the_time_that_a_model_takes_to_load_is_not_the_cameras_silence():
    monitor = monitor_after(range(11))
    monitor.excuse(3)
    assert not monitor.is_overdue(5.1) and monitor.is_overdue(5.3)
